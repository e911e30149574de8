package dev.sluice.cdc;

import dev.sluice.core.Message;
import dev.sluice.core.internal.Parsers;
import dev.sluice.core.options.KafkaOptions;
import dev.sluice.core.options.Options;
import dev.sluice.versions.VersionCheck;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.jspecify.annotations.Nullable;

/**
 * Reads Kafka records as {@link Message}s that know their topic, partition and offset. Needs
 * {@code flink-connector-kafka}.
 *
 * <p>A source starts from its group's offsets or else the earliest, commits offsets on checkpoints, and reads only
 * committed transactions. If messages were deleted before it read them, it fails, unless {@code auto.offset.reset} is
 * {@code earliest}.
 */
@PublicEvolving
public final class KafkaMessages {
    private final List<String> topics;
    private final Map<String, String> properties = new HashMap<>();
    private boolean stopAtEnd;
    private @Nullable String formerGroup;

    private KafkaMessages(String servers, String group, List<String> topics) {
        this.topics = topics;
        properties.put(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, servers);
        properties.put(ConsumerConfig.GROUP_ID_CONFIG, group);
        properties.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    }

    public static KafkaMessages of(String servers, String group, String... topics) {
        VersionCheck.run();
        return new KafkaMessages(servers, group, List.of(topics));
    }

    /** Starts from the servers, group and topics that the options name, and {@link #configure configures} the rest. */
    public static KafkaMessages from(ReadableConfig config) {
        VersionCheck.run();
        return of(
                        Options.get(config, KafkaOptions.SERVERS),
                        Options.get(config, KafkaMessageOptions.GROUP),
                        Options.convert(config, KafkaMessageOptions.TOPIC, Parsers::array))
                .configure(config);
    }

    /** Applies the client's settings, the former group and whether to stop at the end, where they are given. */
    public KafkaMessages configure(ReadableConfig config) {
        Options.applyEach(config, KafkaOptions.CLIENT, this::set);
        Options.apply(config, KafkaMessageOptions.FORMER_GROUP, this::formerGroup);
        Options.applyIfTrue(config, KafkaMessageOptions.STOP_AT_END, this::stopAtEnd);
        return this;
    }

    /**
     * Returns Flink's own builder with these defaults, for what else it offers. Bound a source with {@link #stopAtEnd}
     * instead, since Flink's never ends once it is restored.
     */
    public static KafkaSourceBuilder<Message> source(String servers, String group, String... topics) {
        StartingOffsets start = new StartingOffsets();
        return of(servers, group, topics).flinksBuilder(start, new MessageDeserializer(start, List.of(topics)));
    }

    /** Sets a property of Kafka's consumer or of Flink's source. */
    public KafkaMessages set(String property, String value) {
        properties.put(property, value);
        return this;
    }

    /** Ends at the offsets that are the latest when the job starts or resumes. */
    public KafkaMessages stopAtEnd() {
        stopAtEnd = true;
        return this;
    }

    /**
     * Names the consumer group that the job had when Flink's own source saved its state. That state lacks some
     * partitions' positions, which are read from the group instead.
     */
    public KafkaMessages formerGroup(String group) {
        formerGroup = group;
        return this;
    }

    /** Returns the source, which also resumes from the state of Flink's own. */
    public Source<Message, ?, ?> build() {
        StartingOffsets start = new StartingOffsets();
        KafkaSource<Message> kafka =
                flinksBuilder(start, new MessageDeserializer(start, List.of())).build();
        KafkaOffsets offsets = start.offsets();
        String former = formerGroup != null ? formerGroup : offsets.group();
        return stopAtEnd
                ? new KafkaMessageSource.ToEnd(kafka, offsets, former, topics)
                : new KafkaMessageSource.Endless(kafka, offsets, former);
    }

    /** Adds the source to a job, without watermarks. */
    public DataStreamSource<Message> read(StreamExecutionEnvironment env) {
        return env.fromSource(build(), WatermarkStrategy.noWatermarks(), "Kafka " + String.join(", ", topics));
    }

    private KafkaSourceBuilder<Message> flinksBuilder(StartingOffsets start, MessageDeserializer deserializer) {
        KafkaSourceBuilder<Message> source = KafkaSource.<Message>builder()
                .setTopics(topics)
                .setDeserializer(deserializer)
                .setStartingOffsets(start);
        properties.forEach(source::setProperty);
        return source;
    }
}
