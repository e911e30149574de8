package dev.sluice.cdc.internal.values;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.sluice.core.Column;
import dev.sluice.core.ColumnType;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.internal.Parsers;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a column's values by the pattern that the user gave it. Not thread-safe. */
final class PatternParser {
    private static final Pattern WITH_LANGUAGE = Pattern.compile("(.*)@([a-z]{2,3}(?:-\\w+)*)");

    private final String pattern;
    private final ColumnType type;
    private final TimeParser times;
    private final Function<String, Object> parser;

    PatternParser(Column column, String patternAndLanguage, TimeParser times) {
        this.times = times;
        type = column.type();
        Matcher parts = WITH_LANGUAGE.matcher(patternAndLanguage);
        pattern = parts.matches() ? parts.group(1) : patternAndLanguage;
        Locale locale = parts.matches() ? Locale.forLanguageTag(parts.group(2)) : Locale.ENGLISH;
        try {
            if (isEpoch()) {
                checkArgument(
                        type == ColumnType.DATE || type == ColumnType.TIMESTAMP, "only dates and timestamps take it");
                EpochUnit unit = Parsers.oneOf(EpochUnit.class).apply(pattern.substring(EpochUnit.PREFIX.length()));
                parser = text -> parseCount(unit, text);
            } else if (type == ColumnType.DATE || type == ColumnType.TIMESTAMP) {
                // A strict formatter resolves "yyyy" only if it also knows the era.
                DateTimeFormatter format = new DateTimeFormatterBuilder()
                        .parseCaseInsensitive()
                        .appendPattern(pattern)
                        .parseDefaulting(ChronoField.ERA, 1)
                        .toFormatter(locale)
                        .withResolverStyle(ResolverStyle.STRICT);
                parser = text -> parseTime(format, text);
            } else {
                checkArgument(
                        Number.class.isAssignableFrom(type.javaClass()), "only numbers, dates and timestamps take one");
                DecimalFormat format = new DecimalFormat(pattern, DecimalFormatSymbols.getInstance(locale));
                format.setParseBigDecimal(true);
                parser = text -> parseNumber(format, text);
            }
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "The pattern '%s' does not suit column %s: %s".formatted(pattern, column, e.getMessage()), e);
        }
    }

    void parse(String text, RowBuilder row, int column) {
        row.set(column, parser.apply(text));
    }

    boolean isEpoch() {
        return pattern.startsWith(EpochUnit.PREFIX);
    }

    /**
     * A count of days is a date, in no zone. Any other count is an instant, and a date only at midnight in UTC or the
     * feed's zone.
     */
    private Object parseCount(EpochUnit unit, String text) {
        Instant instant = unit.parse(text);
        LocalDateTime utc = LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
        if (unit == EpochUnit.DAYS
                || (type == ColumnType.DATE && utc.toLocalTime().equals(LocalTime.MIDNIGHT))) {
            return toCell(utc, null);
        }
        return type == ColumnType.DATE
                ? toCell(LocalDateTime.ofInstant(instant, times.zone()), null)
                : times.toMicros(instant);
    }

    private Object parseTime(DateTimeFormatter format, String text) {
        try {
            TemporalAccessor parsed = format.parse(text);
            LocalTime time = parsed.query(TemporalQueries.localTime());
            if (time == null
                    && (parsed.isSupported(ChronoField.MINUTE_OF_HOUR)
                            || parsed.isSupported(ChronoField.HOUR_OF_AMPM))) {
                throw new Unreadable(
                        "has an ambiguous time under the pattern '" + pattern + "'; use HH, or add a for AM and PM");
            }
            LocalDateTime local = LocalDate.from(parsed).atTime(requireNonNullElse(time, LocalTime.MIDNIGHT));
            return toCell(local, parsed.query(TemporalQueries.zone()));
        } catch (DateTimeException e) {
            throw mismatch();
        }
    }

    private Object toCell(LocalDateTime local, @Nullable ZoneId zone) {
        if (type == ColumnType.TIMESTAMP) {
            return times.toMicros(
                    local.atZone(zone == null ? times.offsetAt(local) : zone).toInstant());
        }
        if (!local.toLocalTime().equals(LocalTime.MIDNIGHT)) {
            throw new Unreadable("has a time of day, which a date would lose; use a timestamp column");
        }
        return local.toLocalDate();
    }

    private Object parseNumber(DecimalFormat format, String text) {
        ParsePosition position = new ParsePosition(0);
        Number number = text.length() > NumberParser.MAX_LENGTH ? null : format.parse(text, position);
        if (number == null || position.getIndex() < text.length() || !groupsAreWhole(format, text)) {
            throw mismatch();
        }
        if (type != ColumnType.FLOAT && type != ColumnType.DOUBLE) {
            return number;
        }
        byte[] plain = number.toString().getBytes(US_ASCII);
        return type == ColumnType.FLOAT
                ? (Object) NumberParser.parseFloat(plain, 0, plain.length)
                : (Object) NumberParser.parseDouble(plain, 0, plain.length);
    }

    /**
     * Returns whether each digit group has its full size. {@link DecimalFormat} ignores where grouping separators
     * stand, and would read 1,5 as 15.
     */
    private static boolean groupsAreWhole(DecimalFormat format, String text) {
        List<String> groups = Splitter.on(format.getDecimalFormatSymbols().getGroupingSeparator())
                .splitToList(text);
        return groups.stream()
                .skip(1)
                .allMatch(group ->
                        CharMatcher.inRange('0', '9').negate().indexIn(group + ".") == format.getGroupingSize());
    }

    private Unreadable mismatch() {
        return new Unreadable(
                "does not fit the pattern '" + pattern + "', or is impossible; correct the value or the pattern");
    }
}
