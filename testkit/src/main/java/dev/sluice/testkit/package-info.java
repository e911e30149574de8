/** Real Kudu, Kafka and Flink on loopback, without Docker or root. Start at {@link dev.sluice.testkit.Servers}. */
@NullMarked
package dev.sluice.testkit;

import org.jspecify.annotations.NullMarked;
