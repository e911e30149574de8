/** Refuses a mix of Sluice's modules that cannot work together. */
@NullMarked
package dev.sluice.versions;

import org.jspecify.annotations.NullMarked;
