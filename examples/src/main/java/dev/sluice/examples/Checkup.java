package dev.sluice.examples;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import dev.sluice.core.TableSchema;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.examples.settings.WrongSetting;
import java.io.UncheckedIOException;
import java.time.Duration;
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
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.TopicListing;
import org.apache.kafka.common.KafkaException;

/** Looks at a program's settings and servers, and gathers every problem instead of stopping at the first. It writes nothing. */
public final class Checkup {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    final Settings settings;
    private final Map<String, Boolean> problemIsInSettings = new LinkedHashMap<>();
    private final SortedSet<String> subjects = new TreeSet<>();
    private final Supplier<Optional<Map<String, TopicListing>>> topics =
            Suppliers.memoize(() -> attempt(this::listTopics));
    private final SortedSet<String> modes = new TreeSet<>();
    private boolean kuduIsDown;
    private boolean wouldCreate;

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

    /** Also builds the program, if nothing speaks against that, which finds what only its operators know. */
    public Checkup rehearsing(Program program) {
        if (problemIsInSettings.isEmpty() && !wouldCreate) {
            verify(() -> program.rehearse(settings));
        }
        return this;
    }

    /** Throws all the problems as one, which is a {@link WrongSetting} if any of them is. */
    public Checkup passed() {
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

    /** Returns what the program reads and writes. A topic that is made again counts as another. */
    public SortedSet<String> subjects() {
        return subjects;
    }

    /** Returns the settings that are fixed for as long as a job keeps its state. */
    public SortedSet<String> modes() {
        return modes;
    }

    void mode(Setting<?> setting) {
        verify(() ->
                mode(setting.key(), settings.find(setting).map(String::valueOf).orElse("")));
    }

    void mode(String name, String value) {
        modes.add(name + "=" + value);
    }

    void subject(String name) {
        subjects.add(name);
    }

    <T> Optional<T> value(Setting<T> setting) {
        return attempt(() -> settings.get(setting));
    }

    /** Returns the value of a setting that may be left out. */
    <T> Optional<T> optional(Setting<T> setting) {
        return settings.isGiven(setting) ? value(setting) : Optional.empty();
    }

    /** Checks a topic that the program writes. */
    void outputTopic(String name, boolean mayBeCreated) {
        verify(() -> {
            if (optional(KafkaInput.TOPIC).orElse(List.of()).contains(name)) {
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
                    wouldCreate |= !listed.containsKey(name);
                    checkState(
                            mayBeCreated || listed.containsKey(name),
                            "Kafka at %s has no topic '%s'; create it or correct the name",
                            settings.get(KafkaInput.SERVERS),
                            name);
                }));
    }

    void inputTopic(String name) {
        topic(name, false);
        topics.get()
                .map(listed -> listed.get(name))
                .ifPresent(topic -> subject("topic " + name + " " + topic.topicId()));
    }

    Optional<TableSchema> table(String name) {
        return attempt(() -> KuduOutput.cluster(settings))
                .filter(kudu -> !kuduIsDown)
                .flatMap(kudu -> attempt(() -> {
                    subject("table " + name + " at " + kudu);
                    try {
                        return kudu.withTimeout(PATIENCE).schemas().schemaOf(name);
                    } catch (UncheckedIOException e) {
                        kuduIsDown = true;
                        throw e;
                    }
                }));
    }

    void columns(Optional<TableSchema> table, Setting<List<String>> names) {
        attempt(() -> settings.find(names).orElse(List.of()))
                .orElse(List.of())
                .forEach(name -> table.ifPresent(schema -> attempt(() -> schema.indexOf(name))));
    }

    void verify(ThrowingRunnable<Exception> probe) {
        var unused = attempt(() -> {
            probe.run();
            return true;
        });
    }

    <T> Optional<T> attempt(Callable<T> probe) {
        try {
            return Optional.of(probe.call());
        } catch (Exception e) {
            problemIsInSettings.putIfAbsent(Failures.explain(e), e instanceof WrongSetting);
            return Optional.empty();
        }
    }

    private Map<String, TopicListing> listTopics() throws InterruptedException {
        Map<String, Object> client = KafkaInput.clientSettings(settings);
        client.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) PATIENCE.toMillis());
        client.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) PATIENCE.toMillis());
        try (Admin admin = Admin.create(client)) {
            return admin.listTopics().namesToListings().get();
        } catch (ExecutionException | KafkaException e) {
            Throwable cause = Throwables.getRootCause(e);
            throw new IllegalStateException(
                    cause instanceof org.apache.kafka.common.errors.AuthenticationException
                            ? "Kafka at %s refused the login: %s. Correct the credentials in kafka.client.*"
                                    .formatted(settings.get(KafkaInput.SERVERS), cause.getMessage())
                            : "Kafka at %s did not answer (%s). Check its address, that it runs, and whether it needs kafka.client.security.protocol"
                                    .formatted(settings.get(KafkaInput.SERVERS), cause.getMessage()),
                    e);
        }
    }
}
