package dev.sluice.cli.job;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import dev.sluice.cdc.KafkaMessageOptions;
import dev.sluice.core.TableSchema;
import dev.sluice.core.options.KafkaOptions;
import dev.sluice.core.options.WrongSetting;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.common.KafkaException;

/**
 * Looks at a program's settings and servers, and gathers every problem instead of stopping at the first. It writes
 * nothing.
 */
public final class Checkup {
    private static final Duration SERVER_TIMEOUT = Duration.ofSeconds(10);

    final Settings settings;
    /** Each problem, and whether it lies in the settings and not in a server. */
    private final Map<String, Boolean> problemIsInSettings = new LinkedHashMap<>();

    private final SortedSet<String> resources = new TreeSet<>();
    private final Supplier<Optional<Map<String, TopicListing>>> topics =
            Suppliers.memoize(() -> attempt(this::listTopics));
    private final SortedSet<String> fixedSettings = new TreeSet<>();
    private final List<String> unchecked = new ArrayList<>();
    private boolean kuduIsDown;
    private boolean topicIsMissing;

    private Checkup(Settings settings) {
        this.settings = settings;
    }

    /** Checks settings, servers, tables, columns and topics. */
    public static Checkup of(Program program, Settings settings) {
        Checkup checkup = new Checkup(settings);
        settings.problems().forEach(problem -> checkup.problemIsInSettings.put(problem, true));
        program.check(checkup);
        return checkup;
    }

    /**
     * Builds the program's operators too, which make checks of their own. That is left out if there are problems
     * already, or if it would create a topic.
     */
    public Checkup thenBuild(Program program) {
        if (problemIsInSettings.isEmpty() && !topicIsMissing) {
            verify(() -> unchecked.addAll(program.buildWithoutRunning(settings)));
        }
        return this;
    }

    /** Returns the parts of the program that could not be checked, each with the reason. */
    public List<String> unchecked() {
        return unchecked;
    }

    /** Throws all the problems as one, which is a {@link WrongSetting} if any of them is. */
    public Checkup orThrow() {
        Set<String> problems = problemIsInSettings.keySet();
        String message = problems.size() == 1
                ? problems.iterator().next()
                : problems.size() + " problems:\n- " + String.join("\n- ", problems);
        if (problemIsInSettings.containsValue(true)) {
            throw new WrongSetting(message);
        }
        checkState(problems.isEmpty(), "%s", message);
        return this;
    }

    /**
     * Returns the topics, tables and files that the program reads and writes, which name its state folder. A topic that
     * was deleted and created again counts as another.
     */
    public SortedSet<String> resources() {
        return resources;
    }

    /** Returns the settings that are fixed for as long as a job keeps its state. */
    public SortedSet<String> fixedSettings() {
        return fixedSettings;
    }

    void noteFixed(ConfigOption<?> setting) {
        verify(() -> noteFixed(
                setting.key(), settings.find(setting).map(String::valueOf).orElse("")));
    }

    void noteFixed(String name, String value) {
        fixedSettings.add(name + "=" + value);
    }

    void noteResource(String name) {
        resources.add(name);
    }

    <T> Optional<T> value(ConfigOption<T> setting) {
        return attempt(() -> settings.get(setting));
    }

    /** Returns the value of a setting that may be left out. */
    <T> Optional<T> optional(ConfigOption<T> setting) {
        return settings.isGiven(setting) ? value(setting) : Optional.empty();
    }

    /** Checks a topic that the program writes. */
    void outputTopic(String name, boolean mayBeCreated) {
        verify(() -> {
            if (settings.list(KafkaMessageOptions.TOPIC).contains(name)) {
                throw new WrongSetting(
                        "The job reads topic '%s' and would write to it, and so feed itself; write to one that is not in kafka.topic"
                                .formatted(name));
            }
        });
        topic(name, mayBeCreated);
    }

    private void topic(String name, boolean mayBeCreated) {
        topics.get()
                .ifPresent(listed -> verify(() -> {
                    topicIsMissing |= !listed.containsKey(name);
                    checkState(
                            mayBeCreated || listed.containsKey(name),
                            "Kafka at %s has no topic '%s'; create it or correct the name",
                            settings.get(KafkaOptions.SERVERS),
                            name);
                }));
    }

    void inputTopic(String name) {
        topic(name, false);
        topics.get()
                .map(listed -> listed.get(name))
                .ifPresent(topic -> noteResource("topic " + name + " " + topic.topicId()));
    }

    Optional<TableSchema> table(String name) {
        return attempt(() -> settings.kudu())
                .filter(kudu -> !kuduIsDown)
                .flatMap(kudu -> attempt(() -> {
                    noteResource("table " + name + " at " + kudu);
                    try {
                        return kudu.withTimeout(SERVER_TIMEOUT).schemas().schemaOf(name);
                    } catch (UncheckedIOException e) {
                        kuduIsDown = true;
                        throw e;
                    }
                }));
    }

    void columns(Optional<TableSchema> table, List<String> names) {
        table.ifPresent(schema -> names.forEach(name -> attempt(() -> schema.indexOf(name))));
    }

    void verify(ThrowingRunnable<Exception> probe) {
        var unused = attempt(() -> {
            probe.run();
            return true;
        });
    }

    /** Returns what the probe returns, or notes its exception as a problem. */
    <T> Optional<T> attempt(Callable<T> probe) {
        try {
            return Optional.of(probe.call());
        } catch (Exception e) {
            problemIsInSettings.putIfAbsent(Failures.explain(e), e instanceof WrongSetting);
            return Optional.empty();
        }
    }

    private Map<String, TopicListing> listTopics() throws InterruptedException {
        Map<String, Object> client = settings.kafkaClient();
        client.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) SERVER_TIMEOUT.toMillis());
        client.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) SERVER_TIMEOUT.toMillis());
        try (Admin admin = Admin.create(client)) {
            return admin.listTopics().namesToListings().get();
        } catch (ExecutionException | KafkaException e) {
            Throwable cause = Throwables.getRootCause(e);
            throw new IllegalStateException(
                    cause instanceof org.apache.kafka.common.errors.AuthenticationException
                            ? "Kafka at %s refused the login: %s. Correct the credentials in kafka.client.*"
                                    .formatted(settings.get(KafkaOptions.SERVERS), cause.getMessage())
                            : "Kafka at %s did not answer (%s). Check its address, that it runs, and whether it needs kafka.client.security.protocol"
                                    .formatted(settings.get(KafkaOptions.SERVERS), cause.getMessage()),
                    e);
        }
    }
}
