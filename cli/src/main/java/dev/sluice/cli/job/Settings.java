package dev.sluice.cli.job;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.sluice.core.internal.OptionTexts;
import dev.sluice.core.options.KafkaOptions;
import dev.sluice.core.options.Options;
import dev.sluice.core.options.SettingsFile;
import dev.sluice.core.options.WrongSetting;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.KuduClusterOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * The values of a job's settings. In rising order of precedence, they come from a file, system properties, the
 * environment and flags.
 */
public final class Settings {

    private final Map<String, String> values;

    private final List<String> problems = new ArrayList<>();

    private Settings(Map<String, String> values) {
        this.values = values;
    }

    /** Returns settings given in code, as {@code key=value}. */
    public static Settings of(List<ConfigOption<?>> known, String... pairs) {
        return load(
                        known,
                        null,
                        new Properties(),
                        Map.of(),
                        Arrays.stream(pairs).map(pair -> "--" + pair).toList())
                .valid();
    }

    /**
     * Reads the sources. It keeps what is wrong with them for {@link #problems}, so that all of it can be told at once.
     */
    public static Settings load(
            List<ConfigOption<?>> known,
            @Nullable Path file,
            Properties system,
            Map<String, String> environment,
            List<String> flags) {
        Map<String, String> values = new TreeMap<>();
        Settings settings = new Settings(values);
        if (file != null) {
            settings.putAll(known, read(file), file.toString());
        }
        for (ConfigOption<?> setting : known) {
            system.stringPropertyNames().stream()
                    .filter(name -> covers(setting, name))
                    .forEach(name -> values.put(name, system.getProperty(name)));
        }
        for (ConfigOption<?> setting : known) {
            environment.forEach((variable, value) ->
                    nameFor(variable, setting, values.keySet()).ifPresent(name -> values.put(name, value)));
        }
        Map<String, String> flagged = new LinkedHashMap<>();
        for (String flag : flags) {
            int equals = flag.indexOf('=');
            if (flag.startsWith("--") && equals >= 0) {
                flagged.put(flag.substring(2, equals), flag.substring(equals + 1));
            } else {
                settings.problems.add("Cannot read the argument '%s'; write a setting as --key=value"
                        .formatted(equals < 0 ? flag : flag.substring(0, equals)));
            }
        }
        settings.putAll(known, flagged, "the command line");
        known.forEach(settings::tryParsing);
        return settings;
    }

    private void putAll(List<ConfigOption<?>> known, Map<String, String> given, String place) {
        given.forEach((name, value) -> {
            String key = known.stream()
                    .filter(setting -> OptionTexts.aliases(setting).contains(name))
                    .map(Settings::nameOf)
                    .findFirst()
                    .orElse(name);
            if (known.stream().noneMatch(setting -> covers(setting, key))) {
                problems.add("There is no setting '%s', as given in %s; %s"
                        .formatted(
                                name,
                                place,
                                nearest(known, name)
                                        .map("did you mean '%s'?"::formatted)
                                        .orElse("--help lists those of this job")));
            } else if (!given.getOrDefault(key, value).equals(value)) {
                problems.add("'%s' and '%s' are one setting, and %s gives them different values; remove one"
                        .formatted(name, key, place));
            } else {
                values.put(key, value);
            }
        });
    }

    private void tryParsing(ConfigOption<?> setting) {
        try {
            var unused = find(setting);
        } catch (WrongSetting e) {
            problems.add(String.valueOf(e.getMessage()));
        }
    }

    /** Returns a sentence for each unknown name and each unreadable value. */
    public List<String> problems() {
        return List.copyOf(problems);
    }

    /** Returns these settings, or throws their problems. */
    public Settings valid() {
        if (!problems.isEmpty()) {
            throw new WrongSetting(String.join("\n", problems));
        }
        return this;
    }

    public void refuseBoth(ConfigOption<?> one, ConfigOption<?> other) {
        if (isGiven(one) && isGiven(other)) {
            throw new WrongSetting("Both %s and %s are set; remove one".formatted(one.key(), other.key()));
        }
    }

    /** Returns a copy in which a setting that is not given has this value. */
    Settings withDefault(ConfigOption<?> setting, Supplier<String> value) {
        return isGiven(setting) ? this : with(setting.key(), value.get());
    }

    /** Returns a copy with one value replaced. */
    public Settings with(String key, String value) {
        Settings copy = new Settings(new TreeMap<>(values));
        copy.values.put(key, value);
        return copy;
    }

    /**
     * Returns the setting name that an environment variable stands for. A variable's name cannot tell a dot from a
     * hyphen, so a member of a map option takes the spelling of a name that is already given, or else dots.
     */
    private static Optional<String> nameFor(String variable, ConfigOption<?> setting, Set<String> given) {
        if (!OptionTexts.isFamily(setting)) {
            return Optional.of(setting.key()).filter(key -> variableFor(key).equals(variable));
        }
        String start = variableFor(prefixOf(setting));
        return !variable.startsWith(start)
                ? Optional.empty()
                : given.stream()
                        .filter(name -> variableFor(name).equals(variable))
                        .findFirst()
                        .or(() -> Optional.of(prefixOf(setting)
                                + variable.substring(start.length())
                                        .toLowerCase(Locale.ROOT)
                                        .replace('_', '.')));
    }

    private static Map<String, String> read(Path file) {
        if (file.toString().endsWith(".sql")) {
            throw new WrongSetting(
                    "%s stands where the properties file goes; give a script as --script=%1$s".formatted(file));
        }
        return SettingsFile.read(file).toMap();
    }

    /**
     * Returns the known name that is most like a mistyped one. Names are compared by their pairs of adjacent letters,
     * and a match must share at least half of the shorter name's pairs.
     */
    private static Optional<String> nearest(List<ConfigOption<?>> known, String name) {
        Set<String> typed = pairs(name);
        return known.stream()
                .map(Settings::nameOf)
                .filter(key -> 2 * Sets.intersection(pairs(key), typed).size()
                        >= Math.max(1, Math.min(pairs(key).size(), typed.size())))
                .min(Comparator.comparingInt(
                        key -> Sets.symmetricDifference(pairs(key), typed).size()));
    }

    private static Set<String> pairs(String name) {
        return IntStream.range(1, name.length())
                .mapToObj(i -> name.substring(i - 1, i + 1).toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
    }

    /** Returns a copy without these settings. */
    public Settings without(List<ConfigOption<?>> settings) {
        return new Settings(new TreeMap<>(Maps.filterKeys(
                values, name -> settings.stream().noneMatch(setting -> covers(setting, name)))));
    }

    /** Returns the settings as builders and example jobs take them. */
    public Configuration toConfiguration() {
        return Configuration.fromMap(values);
    }

    /** Returns the value or default of a setting that the job cannot do without. */
    public <T> T get(ConfigOption<T> setting) {
        return find(setting)
                .orElseThrow(() -> new WrongSetting("Set %s, in the properties file or as --%1$s=...: %s"
                        .formatted(setting.key(), OptionTexts.description(setting))));
    }

    /** Returns the value or default, if there is one. */
    public <T> Optional<T> find(ConfigOption<T> setting) {
        return Options.find(toConfiguration(), setting).or(() -> Optional.ofNullable(setting.defaultValue()));
    }

    /**
     * Returns the items of a setting that is a list with commas. It is empty if there is neither a value nor a default.
     */
    public List<String> list(ConfigOption<String> setting) {
        return Options.list(toConfiguration(), setting);
    }

    public boolean isGiven(ConfigOption<?> setting) {
        return values.containsKey(setting.key());
    }

    /** Returns the members of a family, sorted by the rest of their names. */
    public Map<String, String> family(ConfigOption<Map<String, String>> family) {
        return new TreeMap<>(find(family).orElse(Map.of()));
    }

    /** Returns what a Kafka client of the command line's own needs to reach the job's brokers. */
    public Map<String, Object> kafkaClient() {
        Map<String, Object> client = new HashMap<>(family(KafkaOptions.CLIENT));
        client.put("bootstrap.servers", get(KafkaOptions.SERVERS));
        return client;
    }

    public KuduCluster kudu() {
        // This fails first if the masters are absent, with a message that says where to set them.
        var unused = get(KuduClusterOptions.MASTERS);
        return KuduCluster.from(toConfiguration());
    }

    /** Returns a setting's name as help shows it, which for a family ends in a star. */
    public static String nameOf(ConfigOption<?> setting) {
        return OptionTexts.isFamily(setting) ? prefixOf(setting) + "*" : setting.key();
    }

    private static boolean covers(ConfigOption<?> setting, String name) {
        return name.startsWith(prefixOf(setting))
                ? OptionTexts.isFamily(setting)
                : name.equals(setting.key()) && !OptionTexts.isFamily(setting);
    }

    private static String prefixOf(ConfigOption<?> family) {
        return family.key() + ".";
    }

    /** Returns the environment variable for a name: {@code SLUICE_KUDU_MASTERS} for {@code kudu.masters}. */
    private static String variableFor(String name) {
        return "SLUICE_" + name.toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_');
    }

    @SafeVarargs
    static List<ConfigOption<?>> concat(List<? extends ConfigOption<?>>... groups) {
        return ImmutableList.copyOf(Iterables.concat(groups));
    }
}
