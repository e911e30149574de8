package dev.sluice.router;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.ErrorBudget;
import dev.sluice.core.Message;
import dev.sluice.core.internal.Checks;
import dev.sluice.core.options.DeadLetterOptions;
import dev.sluice.core.options.KafkaOptions;
import dev.sluice.core.options.Options;
import dev.sluice.versions.VersionCheck;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.connector.kafka.sink.HeaderProvider;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.TopicSelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * Builds Flink's own {@link KafkaSink}, choosing each record's topic. Delivery is at least once by default. A record
 * that cannot be sent fails the job or goes to a dead-letter topic; none is dropped or renamed. A function of yours
 * marks a record as such by throwing {@link dev.sluice.core.BadInputException}. Any other exception fails the job.
 *
 * <p>Rules are tried in order, and the first that matches decides. A record that none matches goes to the fallback,
 * which is one of {@link #otherwise}, {@link #topic}, {@link #topicFrom} and {@link #router}. Building connects to
 * Kafka to check the topics.
 */
@PublicEvolving
public final class KafkaRouter<T> {

    private enum Tombstones {
        UNDECIDED,
        TO_EVERY_TOPIC,
        FOLLOW_RULES
    }

    private final String servers;
    private final ProducerSettings producer;
    private final List<SerializationSchema<T>> serializers = new ArrayList<>();
    private final List<Routing.Entry<T>> rules = new ArrayList<>();
    private @Nullable TopicRouter<T> fallback;
    private boolean everyMatch;
    private @Nullable SerializationSchema<T> key;
    private @Nullable HeaderProvider<T> headers;
    private @Nullable SerializableFunction<T, Instant> timestamp;
    private @Nullable Rule<? super T> tombstone;
    private Tombstones tombstones = Tombstones.UNDECIDED;
    private Set<String> allowed = Set.of();
    private int maxTopics = RouterOptions.MAX_TOPICS.defaultValue();
    private TopicPolicy.@Nullable Creation creation;
    private @Nullable String deadLetterTopic;
    private ErrorBudget budget = ErrorBudget.DEFAULT;
    private Delivery delivery = Delivery.AT_LEAST_ONCE;

    private KafkaRouter(String servers, SerializationSchema<T> values) {
        this.servers = servers;
        producer = new ProducerSettings(servers);
        serializers.add(Checks.serializable("The serializer", values));
    }

    /** Sends text as UTF-8. */
    public static KafkaRouter<String> forStrings(String servers) {
        return forType(servers, text -> text.getBytes(UTF_8));
    }

    /**
     * Sends messages on with their keys, values and headers. A tombstone goes to every topic that a rule or the
     * fallback names.
     */
    public static KafkaRouter<Message> forMessages(String servers) {
        return forType(servers, Message::value)
                .keyBytes(Message::key)
                .headers(MessageHeaders::toKafka)
                .tombstoneWhen(message -> message.value() == null)
                .tombstonesToEveryTopic();
    }

    public static <T> KafkaRouter<T> forType(String servers, SerializationSchema<T> values) {
        VersionCheck.run();
        return new KafkaRouter<>(servers, values);
    }

    /**
     * Applies the {@link RouterOptions} other than the rules, the {@link DeadLetterOptions} and the client's
     * {@link KafkaOptions} that are given. With exactly-once, use {@link #sinkTo}.
     */
    public KafkaRouter<T> configure(ReadableConfig config) {
        Options.applyEach(config, KafkaOptions.CLIENT, this::set);
        Options.apply(
                config,
                RouterOptions.GUARANTEE,
                guarantee -> delivery = switch (guarantee) {
                    case NONE -> Delivery.NONE;
                    case AT_LEAST_ONCE -> Delivery.AT_LEAST_ONCE;
                    case EXACTLY_ONCE ->
                        Delivery.exactlyOnce(null, Options.get(config, RouterOptions.TRANSACTIONAL_ID_PREFIX));
                });
        Options.applyIfTrue(
                config,
                RouterOptions.CREATE_TOPICS,
                () -> createMissingTopics(
                        Options.find(config, RouterOptions.PARTITIONS).orElse(-1),
                        Options.find(config, RouterOptions.REPLICAS).orElse(-1)));
        Options.applyIfTrue(config, RouterOptions.EVERY_MATCH, this::everyMatch);
        Options.applyList(config, RouterOptions.ALLOW_TOPICS, topics -> allowTopics(List.of(topics)));
        Options.apply(config, RouterOptions.MAX_TOPICS, this::maxTopics);
        DeadLetterOptions.apply(config, this::deadLetters);
        return this;
    }

    /** Sends records that match to this topic, and to any others; several need {@link #sinkTo}. */
    public KafkaRouter<T> route(Rule<? super T> rule, String topic, String... moreTopics) {
        return addRule(rule, Lists.asList(topic, moreTopics), Route.DEFAULT_SERIALIZER);
    }

    /** Sends records that match to this topic, with a serializer of their own. */
    public KafkaRouter<T> route(Rule<? super T> rule, String topic, SerializationSchema<T> values) {
        serializers.add(Checks.serializable("The serializer", values));
        return addRule(rule, List.of(topic), serializers.size() - 1);
    }

    /**
     * Adds the rules in properties: {@code route.N.topic} with {@code route.N.prefix} or {@code route.N.regex}, in the
     * order of the numbers N, and {@code route.otherwise}. Keys that do not start with {@code route.} are ignored.
     *
     * @param text extracts the text of a record that the rules test
     */
    public KafkaRouter<T> routes(Properties properties, SerializableFunction<T, String> text) {
        RuleProperties.addTo(this, Maps.fromProperties(properties), Checks.serializable("The text function", text));
        return this;
    }

    /**
     * Adds the {@link RouterOptions#RULES}, which are written as for {@link #routes(Properties, SerializableFunction)}.
     */
    public KafkaRouter<T> routes(ReadableConfig config, SerializableFunction<T, String> text) {
        RuleProperties.addTo(this, config, Checks.serializable("The text function", text));
        return this;
    }

    /** Lets every rule that matches send the record, once to each topic. It needs {@link #sinkTo}. */
    public KafkaRouter<T> everyMatch() {
        everyMatch = true;
        return this;
    }

    public KafkaRouter<T> otherwise(String topic) {
        return router(new TopicRouter.Fixed<>(TopicNames.declared(topic)));
    }

    /** Sends every record to one topic. */
    public KafkaRouter<T> topic(String topic) {
        return otherwise(topic);
    }

    /** Computes the topic from the record, with a lambda or any {@link TopicSelector}. */
    public KafkaRouter<T> topicFrom(TopicSelector<? super T> selector) {
        return router(new TopicRouter.Selected<>(selector));
    }

    public KafkaRouter<T> router(TopicRouter<T> router) {
        checkState(
                fallback == null,
                "The router has a fallback already; give only one of otherwise, topic, topicFrom and router");
        fallback = Checks.serializable("The router", router);
        return this;
    }

    /** Gives each record a text key, or none if this returns null. One key stays on one partition of each topic. */
    public KafkaRouter<T> key(SerializableFunction<T, @Nullable String> keyOf) {
        return keyBytes(new TextKey<>(keyOf));
    }

    public KafkaRouter<T> keyBytes(SerializationSchema<T> keys) {
        key = Checks.serializable("The key function", keys);
        return this;
    }

    public KafkaRouter<T> headers(HeaderProvider<T> provider) {
        headers = Checks.serializable("The header provider", provider);
        return this;
    }

    /** Sets each record's timestamp. The default is its timestamp in Flink, or else the time of sending. */
    public KafkaRouter<T> timestamp(SerializableFunction<T, Instant> timeOf) {
        timestamp = Checks.serializable("The timestamp function", timeOf);
        return this;
    }

    /**
     * Sends records that match as their key without a value. With rules, also call {@link #tombstonesToEveryTopic} or
     * {@link #tombstonesFollowRules}.
     */
    public KafkaRouter<T> tombstoneWhen(Rule<? super T> rule) {
        tombstone = Checks.serializable("The tombstone rule", rule);
        return this;
    }

    /**
     * Sends each tombstone to the topics of all rules and the fallback, since any of them may hold its key. It needs
     * {@link #sinkTo}.
     */
    public KafkaRouter<T> tombstonesToEveryTopic() {
        tombstones = Tombstones.TO_EVERY_TOPIC;
        return this;
    }

    /**
     * Routes a tombstone like any other record. That is right if the rules read only what it shares with its key's
     * earlier records.
     */
    public KafkaRouter<T> tombstonesFollowRules() {
        tombstones = Tombstones.FOLLOW_RULES;
        return this;
    }

    /** Allows only these computed topics, besides those that rules name. */
    public KafkaRouter<T> allowTopics(Collection<String> topics) {
        checkArgument(!topics.isEmpty(), "The allow-list is empty; name a topic, or leave the list out");
        allowed = ImmutableSet.copyOf(topics.stream().map(TopicNames::declared).toList());
        return this;
    }

    /** Limits the distinct topics that one subtask computes. The default is 1,000. */
    public KafkaRouter<T> maxTopics(int count) {
        maxTopics = (int) Checks.positive("maxTopics", count);
        return this;
    }

    /** Creates a missing topic instead of refusing it. -1 stands for the broker's default. */
    public KafkaRouter<T> createMissingTopics(int partitions, int replicas) {
        checkArgument(
                (partitions > 0 || partitions == -1) && (replicas > 0 || replicas == -1) && replicas <= Short.MAX_VALUE,
                "Cannot create topics with %s partitions and %s replicas; give at least 1, or -1 for the broker's default",
                partitions,
                replicas);
        creation = new TopicPolicy.Creation(partitions, (short) replicas);
        return this;
    }

    /**
     * Sets records that cannot be sent aside instead of failing the job, within {@link ErrorBudget#DEFAULT}. The
     * destination must be a {@link DeadLetterTopic} at this router's servers. The sink's own producer writes the
     * letters, so that they keep their keys and headers and have the sink's guarantee.
     */
    public KafkaRouter<T> deadLetters(DeadLetterDestination destination) {
        return deadLetters(destination, ErrorBudget.DEFAULT);
    }

    public KafkaRouter<T> deadLetters(DeadLetterDestination destination, ErrorBudget errorBudget) {
        if (!(destination instanceof DeadLetterTopic topic && topic.servers().equals(servers))) {
            throw new IllegalArgumentException(
                    "The router's dead letters keep their keys, headers and guarantee only in its own Kafka; give it DeadLetterTopic.at(\"%s\", topic), or set dead-letters.topic"
                            .formatted(servers));
        }
        deadLetterTopic = topic.name();
        budget = errorBudget;
        return this;
    }

    /** Sets a property of Kafka's producer, which overrides Sluice's own choice. */
    public KafkaRouter<T> set(String property, String value) {
        producer.set(property, value);
        return this;
    }

    /** Sets properties of Kafka's producer, their defaults included. */
    public KafkaRouter<T> set(Properties properties) {
        properties.stringPropertyNames().forEach(name -> set(name, properties.getProperty(name)));
        properties.forEach((name, value) ->
                set(name.toString(), value instanceof Class<?> type ? type.getName() : value.toString()));
        return this;
    }

    /** Does not wait for Kafka at checkpoints, so that a failure may lose records. */
    public KafkaRouter<T> noGuarantee() {
        delivery = Delivery.NONE;
        return this;
    }

    /**
     * Writes in transactions that commit with checkpoints.
     *
     * @param env the job, whose checkpoint settings are checked when the sink is built
     * @param transactionalIdPrefix unique among all sinks that write to these brokers, and the same after a restore
     */
    public KafkaRouter<T> exactlyOnce(StreamExecutionEnvironment env, String transactionalIdPrefix) {
        delivery = Delivery.exactlyOnce(env, transactionalIdPrefix);
        return this;
    }

    /**
     * Returns the sink, which sends each record to one topic. Prefer {@link #sinkTo}, which also checks that the job
     * takes the checkpoints that the guarantee needs.
     */
    public KafkaSink<T> build() {
        Routing<T> routing = routing();
        checkState(
                !routing.fansOut(),
                "These rules send a record to several topics, and Flink's sink sends one each; call sinkTo(stream) instead of build()");
        return sink(routing, dispatcher -> new RecordSchemas.Direct<>(routing, dispatcher));
    }

    /**
     * Writes a stream, with a step before the sink that lets a record go to several topics. It also checks that an
     * endless job checkpoints.
     */
    public DataStreamSink<?> sinkTo(DataStream<T> records) {
        delivery = delivery.in(records.getExecutionEnvironment());
        delivery.checkCheckpoints(records);
        Routing<T> routing = routing();
        return FanOut.after(records, routing)
                .sinkTo(sink(routing, RecordSchemas.AfterFanOut::new))
                .setParallelism(records.getParallelism());
    }

    private KafkaRouter<T> addRule(Rule<? super T> rule, List<String> topics, int serializer) {
        rules.add(new Routing.Entry<>(
                Checks.serializable("The rule", rule),
                topics.stream()
                        .distinct()
                        .map(topic -> new Route(TopicNames.declared(topic), serializer))
                        .toList()));
        return this;
    }

    private Routing<T> routing() {
        checkState(
                fallback != null || !rules.isEmpty(),
                "The router has nowhere to send records; add a route, or one of otherwise, topic, topicFrom and router");
        Routing<T> routing = new Routing<>(
                List.copyOf(rules),
                everyMatch,
                fallback,
                tombstones == Tombstones.TO_EVERY_TOPIC && !rules.isEmpty() ? tombstone : null);
        checkState(
                tombstone == null || tombstones != Tombstones.UNDECIDED || !routing.rulesChooseAmongTopics(),
                "A rule that reads the value would send a tombstone to another topic than its key's earlier records; call tombstonesToEveryTopic(), or tombstonesFollowRules() if no rule does");
        return routing;
    }

    private <R> KafkaSink<R> sink(
            Routing<T> routing, Function<Dispatcher<T>, KafkaRecordSerializationSchema<R>> schema) {
        checkState(tombstone == null || key != null, "A tombstone needs a key; call key or keyBytes");
        delivery.check(producer);
        Set<String> declared = new TreeSet<>(Sets.union(routing.declaredTopics(), allowed));
        Optional.ofNullable(deadLetterTopic).ifPresent(declared::add);
        TopicPolicy topics = new TopicPolicy(declared, !allowed.isEmpty(), maxTopics, creation, deadLetterTopic);
        Map<String, String> settings = producer.tunedFor(
                topics.checkDeclared(producer.given()), routing.computesTopics() && allowed.isEmpty());
        Dispatcher<T> dispatcher = new Dispatcher<>(
                new RecordParts<>(List.copyOf(serializers), key, headers, timestamp, tombstone),
                topics,
                settings,
                budget);
        return delivery.configure(KafkaSink.<R>builder(), settings)
                .setRecordSerializer(schema.apply(dispatcher))
                .build();
    }

    private record TextKey<T>(SerializableFunction<T, @Nullable String> keyOf) implements SerializationSchema<T> {
        @Override
        public byte @Nullable [] serialize(T record) {
            String text = keyOf.apply(record);
            return text == null ? null : text.getBytes(UTF_8);
        }
    }
}
