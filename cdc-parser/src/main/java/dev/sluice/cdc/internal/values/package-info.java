/** Turns text into cells, for any format. It may change in any minor release. */
@NullMarked
package dev.sluice.cdc.internal.values;

import org.jspecify.annotations.NullMarked;
