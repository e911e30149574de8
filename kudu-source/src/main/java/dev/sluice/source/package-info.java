/** Scans of Kudu tables. Start from {@link dev.sluice.source.KuduSource}. */
@NullMarked
package dev.sluice.source;

import org.jspecify.annotations.NullMarked;
