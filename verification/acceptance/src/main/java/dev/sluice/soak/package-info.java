/** {@code sluice soak}: the jobs on a real cluster, under faults, against a model. */
@NullMarked
package dev.sluice.soak;

import org.jspecify.annotations.NullMarked;
