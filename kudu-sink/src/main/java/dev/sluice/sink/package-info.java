/** Writes streams to Kudu. Start at {@link dev.sluice.sink.KuduSink}. */
@NullMarked
package dev.sluice.sink;

import org.jspecify.annotations.NullMarked;
