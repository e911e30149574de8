package dev.sluice.router;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaSinkBuilder;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.JobListener;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;

/** A sink's delivery guarantee, with checks for the settings that would silently break it. */
record Delivery(DeliveryGuarantee guarantee, @Nullable StreamExecutionEnvironment job, String prefix) {
    static final Delivery NONE = new Delivery(DeliveryGuarantee.NONE, null, "");
    static final Delivery AT_LEAST_ONCE = new Delivery(DeliveryGuarantee.AT_LEAST_ONCE, null, "");

    /**
     * The longest transaction timeout that a broker allows by default. It would refuse Flink's own default of an hour.
     */
    private static final Duration TRANSACTION_TIMEOUT = Duration.ofMinutes(15);

    private static final Duration TIME_TO_RESTART = Duration.ofMinutes(1);
    private static final Map<StreamExecutionEnvironment, Prefixes> PREFIXES =
            Collections.synchronizedMap(new WeakHashMap<>());

    /** Returns exactly-once delivery. If {@code job} is null, it must be supplied later through {@link #in}. */
    static Delivery exactlyOnce(@Nullable StreamExecutionEnvironment job, String prefix) {
        checkArgument(!prefix.isBlank(), "The transactional id prefix is empty; give a name that no other sink uses");
        return new Delivery(DeliveryGuarantee.EXACTLY_ONCE, job, prefix);
    }

    Delivery in(StreamExecutionEnvironment env) {
        return guarantee == DeliveryGuarantee.EXACTLY_ONCE && job == null ? exactlyOnce(env, prefix) : this;
    }

    void checkCheckpoints(DataStream<?> records) {
        boolean endless = records.getTransformation().getTransitivePredecessors().stream()
                .anyMatch(step -> step instanceof WithBoundedness source
                        && source.getBoundedness() == Boundedness.CONTINUOUS_UNBOUNDED);
        checkState(
                guarantee == DeliveryGuarantee.NONE
                        || !endless
                        || records.getExecutionEnvironment()
                                .getCheckpointConfig()
                                .isCheckpointingEnabled(),
                "Without checkpoints, a failure would lose records; enable checkpointing before adding the sink, or call noGuarantee()");
    }

    void check(ProducerSettings producer) {
        Map<String, String> given = producer.given();
        checkArgument(
                guarantee == DeliveryGuarantee.NONE
                        || !given.getOrDefault(ProducerConfig.ACKS_CONFIG, "")
                                .strip()
                                .equals("0"),
                "With acks=0, Kafka never reports a lost record; remove it, or call noGuarantee()");
        if (job == null) {
            checkState(
                    guarantee != DeliveryGuarantee.EXACTLY_ONCE,
                    "Exactly-once depends on the job's checkpoints, which build() cannot see; call sinkTo(stream), or exactlyOnce(env, prefix)");
            return;
        }
        CheckpointConfig checkpoints = job.getCheckpointConfig();
        if (job.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH) {
            checkState(
                    checkpoints.isCheckpointingEnabled()
                            && checkpoints.getCheckpointingConsistencyMode() == CheckpointingMode.EXACTLY_ONCE,
                    "Transactions commit with exactly-once checkpoints, so without them records would stay hidden or repeat; enable such checkpoints before building the sink");
            long timeout = given.containsKey(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG)
                    ? ProducerSettings.number(given, ProducerConfig.TRANSACTION_TIMEOUT_CONFIG)
                    : TRANSACTION_TIMEOUT.toMillis();
            long needed = 2 * Math.max(checkpoints.getCheckpointInterval(), checkpoints.getMinPauseBetweenCheckpoints())
                    + TIME_TO_RESTART.toMillis();
            checkState(
                    timeout >= needed,
                    "transaction.timeout.ms is %s, so Kafka could abort records before their checkpoint commits them; checkpoint more often,"
                            + " or set it to at least %s, and the brokers' transaction.max.timeout.ms too",
                    timeout,
                    needed);
        }
    }

    <R> KafkaSinkBuilder<R> configure(KafkaSinkBuilder<R> sink, Map<String, String> producer) {
        sink.setDeliveryGuarantee(guarantee)
                .setProperty(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, Long.toString(TRANSACTION_TIMEOUT.toMillis()));
        producer.forEach(sink::setProperty);
        if (job != null) {
            checkState(
                    PREFIXES.computeIfAbsent(job, Prefixes::new).inUse.add(prefix),
                    "Two sinks of this job have the transactional id prefix '%s', and would abort each other's records; give each its own",
                    prefix);
            sink.setTransactionalIdPrefix(prefix);
        }
        return sink;
    }

    /**
     * The transactional id prefixes of the job that an environment is building. Once that is submitted, the next job
     * may use them again.
     */
    private static final class Prefixes implements JobListener {
        final Set<String> inUse = ConcurrentHashMap.newKeySet();

        Prefixes(StreamExecutionEnvironment job) {
            job.registerJobListener(this);
        }

        @Override
        public void onJobSubmitted(@Nullable JobClient client, @Nullable Throwable failure) {
            inUse.clear();
        }

        @Override
        public void onJobExecuted(@Nullable JobExecutionResult result, @Nullable Throwable failure) {}
    }
}
