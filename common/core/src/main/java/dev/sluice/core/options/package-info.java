/** Reads the options that builders, jobs and SQL share. */
@NullMarked
package dev.sluice.core.options;

import org.jspecify.annotations.NullMarked;
