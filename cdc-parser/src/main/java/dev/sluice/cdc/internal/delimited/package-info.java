/** The format of delimited lines. It may change in any minor release. */
@NullMarked
package dev.sluice.cdc.internal.delimited;

import org.jspecify.annotations.NullMarked;
