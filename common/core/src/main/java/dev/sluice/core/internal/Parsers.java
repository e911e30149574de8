package dev.sluice.core.internal;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Enums;
import com.google.common.base.Splitter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the kinds of value that settings have when they are given as text. */
public final class Parsers {
    private static final Pattern TYPED_CHARACTER = Pattern.compile("\\\\(?:t|u(\\p{XDigit}{4})|x(\\p{XDigit}{2}))");

    private Parsers() {}

    public static boolean flag(String text) {
        checkArgument(text.strip().matches("(?i)true|false"), "write true or false");
        return Boolean.parseBoolean(text.strip());
    }

    public static List<String> list(String text) {
        return Splitter.on(',').trimResults().omitEmptyStrings().splitToList(text);
    }

    public static String[] array(String text) {
        return list(text).toArray(String[]::new);
    }

    /**
     * Reads text in which {@code \t} or a hexadecimal escape stands for a character that is hard to type in a shell.
     */
    public static String typed(String text) {
        return TYPED_CHARACTER.matcher(text).replaceAll(match -> {
            String hex = match.group(1) != null ? match.group(1) : match.group(2);
            return hex == null ? "\t" : Matcher.quoteReplacement(Character.toString(Integer.parseInt(hex, 16)));
        });
    }

    /** Reads a constant such as {@code EXACTLY_ONCE}, also as {@code exactly-once}. */
    public static <E extends Enum<E>> Function<String, E> oneOf(Class<E> type) {
        return text -> Enums.getIfPresent(
                        type, text.strip().toUpperCase(Locale.ROOT).replace('-', '_'))
                .toJavaUtil()
                .orElseThrow(() -> new IllegalArgumentException("use one of "
                        + Arrays.toString(type.getEnumConstants())
                                .toLowerCase(Locale.ROOT)
                                .replace('_', '-')));
    }
}
