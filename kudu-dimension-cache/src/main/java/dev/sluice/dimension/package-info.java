/**
 * Joins streams to Kudu tables that are held in memory and refreshed. Start at
 * {@link dev.sluice.dimension.KuduDimension}.
 */
@NullMarked
package dev.sluice.dimension;

import org.jspecify.annotations.NullMarked;
