/** Builds Kafka sinks that choose each record's topic. Start at {@link dev.sluice.router.KafkaRouter}. */
@NullMarked
package dev.sluice.router;

import org.jspecify.annotations.NullMarked;
