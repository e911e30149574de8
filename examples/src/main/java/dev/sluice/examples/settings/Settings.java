package dev.sluice.examples.settings;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The values of a job's settings. In rising order, they come from a file, system properties, the environment and flags. */
public final class Settings {
    /** A backslash that starts no escape would be dropped, turning {@code \N} into {@code N} and breaking regular expressions. */
    private static final Pattern LITERAL_BACKSLASH = Pattern.compile("\\\\(?:([\\\\tnrfu :=#!\\r\\n])|(?=.))");

    private final Map<String, String> values;

    private Settings(Map<String, String> values) {
        this.values = values;
    }

    /** Returns settings given in code, as {@code key=value}. */
    public static Settings of(List<Setting> known, String... pairs) {
        return load(
                known,
                null,
                new Properties(),
                Map.of(),
                Arrays.stream(pairs).map(pair -> "--" + pair).toList());
    }

    public static Settings load(
            List<Setting> known,
            @Nullable Path file,
            Properties system,
            Map<String, String> environment,
            List<String> flags) {
        Map<String, String> values = new TreeMap<>();
        if (file != null) {
            read(file).forEach((name, value) -> values.put(checked(known, name, file.toString()), value));
        }
        for (Setting setting : known) {
            system.stringPropertyNames().stream()
                    .filter(setting::covers)
                    .forEach(name -> values.put(name, system.getProperty(name)));
        }
        for (Setting setting : known) {
            environment.forEach((variable, value) ->
                    nameOf(variable, setting, values.keySet()).ifPresent(name -> values.put(name, value)));
        }
        for (String flag : flags) {
            int equals = flag.indexOf('=');
            if (!flag.startsWith("--") || equals < 0) {
                throw new WrongSetting("Cannot read the argument '%s'; write a setting as --key=value"
                        .formatted(equals < 0 ? flag : flag.substring(0, equals)));
            }
            values.put(checked(known, flag.substring(2, equals), "the command line"), flag.substring(equals + 1));
        }
        return new Settings(values);
    }

    /** A variable cannot tell a dot from a hyphen, so in a family it takes the spelling of a name already given, or else dots. */
    private static Optional<String> nameOf(String variable, Setting setting, Set<String> given) {
        if (!setting.isFamily()) {
            return Optional.of(setting.key())
                    .filter(key -> Setting.variableFor(key).equals(variable));
        }
        String start = Setting.variableFor(setting.prefix());
        return !variable.startsWith(start)
                ? Optional.empty()
                : given.stream()
                        .filter(name -> Setting.variableFor(name).equals(variable))
                        .findFirst()
                        .or(() -> Optional.of(setting.prefix()
                                + variable.substring(start.length())
                                        .toLowerCase(Locale.ROOT)
                                        .replace('_', '.')));
    }

    private static Map<String, String> read(Path file) {
        Properties properties = new Properties();
        try {
            String text = CharMatcher.is('\uFEFF').trimLeadingFrom(Files.readString(file));
            properties.load(new StringReader(
                    LITERAL_BACKSLASH.matcher(text).replaceAll(match -> match.group(1) == null ? "$0$0" : "$0")));
        } catch (IOException | IllegalArgumentException e) {
            throw new WrongSetting(
                    "Cannot read the settings in %s (%s); name a properties file in UTF-8".formatted(file, e), e);
        }
        // Spaces at the end of a line are invisible, and are never meant unless they are the whole value.
        return Maps.transformValues(
                Maps.fromProperties(properties),
                value -> value.isBlank() ? value : CharMatcher.is(' ').trimTrailingFrom(value));
    }

    private static String checked(List<Setting> known, String name, String place) {
        if (known.stream().noneMatch(setting -> setting.covers(name))) {
            String nearest = Collections.min(
                            known, Comparator.comparingLong(setting -> difference(setting.key(), name)))
                    .key();
            throw new WrongSetting(
                    "There is no setting '%s', as given in %s; did you mean '%s'?".formatted(name, place, nearest));
        }
        return name;
    }

    /** Counts the pairs of neighbouring letters that only one of the names has. */
    private static long difference(String one, String other) {
        return Sets.symmetricDifference(pairs(one), pairs(other)).size();
    }

    private static Set<String> pairs(String name) {
        return IntStream.range(1, name.length())
                .mapToObj(i -> name.substring(i - 1, i + 1))
                .collect(Collectors.toSet());
    }

    /** Returns the value or default of a setting that the job cannot do without. */
    public String get(Setting setting) {
        return get(setting, value -> value);
    }

    public <T> T get(Setting setting, Function<String, T> parser) {
        return find(setting, parser)
                .orElseThrow(() -> new WrongSetting("Set %s, in the properties file or as --%s=...: %s"
                        .formatted(setting.key(), setting.key(), setting.description())));
    }

    public Optional<String> find(Setting setting) {
        return find(setting, value -> value);
    }

    /** Returns the parsed value or default, if there is one. What the parser throws becomes a message that names the setting. */
    public <T> Optional<T> find(Setting setting, Function<String, T> parser) {
        Optional<String> text = Optional.ofNullable(values.getOrDefault(setting.key(), setting.fallback()));
        try {
            return text.map(parser);
        } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
            throw new WrongSetting(
                    "Cannot use %s=%s (%s). %s"
                            .formatted(setting.key(), text.orElse(""), e.getMessage(), setting.description()),
                    e);
        }
    }

    /** Applies a setting's value, if it has one. What the action throws becomes a message that names the setting. */
    public void ifGiven(Setting setting, Function<String, ?> action) {
        var unused = find(setting, action);
    }

    public boolean isGiven(Setting setting) {
        return values.containsKey(setting.key());
    }

    /** Returns the members of a family, by the rest of their names. */
    public Map<String, String> family(Setting family) {
        Map<String, String> members = new TreeMap<>();
        Maps.filterKeys(values, family::covers)
                .forEach((name, value) ->
                        members.put(name.substring(family.prefix().length()), value));
        return members;
    }
}
