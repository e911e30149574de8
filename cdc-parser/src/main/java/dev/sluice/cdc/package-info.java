/** Reads delimited change feeds. Start at {@link dev.sluice.cdc.CdcParser}. */
@NullMarked
package dev.sluice.cdc;

import org.jspecify.annotations.NullMarked;
