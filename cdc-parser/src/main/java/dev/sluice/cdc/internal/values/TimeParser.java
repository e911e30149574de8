package dev.sluice.cdc.internal.values;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Reads dates and timestamps that put the year first, the only order that cannot be mistaken. Not thread-safe. */
final class TimeParser {
    private static final long MICROS_PER_SECOND = 1_000_000;
    private static final int SECONDS_PER_DAY = 86_400;
    private static final int MICRO_DIGITS = 6;

    private final ZoneId zone;
    private final boolean cutFractions;
    private byte[] bytes = {};
    private int at;
    private int end;

    TimeParser(ValueFormats formats) {
        zone = formats.zone();
        cutFractions = formats.cutFractions();
    }

    /** Returns whether the text is MySQL's stand-in for no date: zeros for a whole date, with any separators. */
    static boolean isZeroDate(byte[] text, int from, int to) {
        int zeros = 0;
        for (int i = from; i < to; i++) {
            if (text[i] == '0') {
                zeros++;
            } else if ("-/.:+ TZ".indexOf(text[i]) < 0) {
                return false;
            }
        }
        return zeros >= "00000000".length();
    }

    ZoneId zone() {
        return zone;
    }

    /** Returns a time as Kudu can hold it, or refuses it. */
    Instant toMicros(Instant time) {
        Instant cut = time.truncatedTo(ChronoUnit.MICROS);
        if (!cutFractions && !cut.equals(time)) {
            throw tooFine();
        }
        return cut;
    }

    /** Returns days since 1970. A time of exactly midnight may follow, as databases without a date type write it. */
    long parseDays(byte[] text, int from, int to) {
        long days = date(text, from, to);
        if (at < end && (timeOfDay() != 0 || at < end)) {
            throw new Unreadable("has a time of day, which a date would lose; use a timestamp column");
        }
        return days;
    }

    /** Returns microseconds since 1970 UTC. */
    long parseMicros(byte[] text, int from, int to) {
        long local = date(text, from, to) * SECONDS_PER_DAY * MICROS_PER_SECOND + (at < end ? timeOfDay() : 0);
        int offset = at < end
                ? offset()
                : zone instanceof ZoneOffset fixed
                        ? fixed.getTotalSeconds()
                        : offsetAt(LocalDateTime.ofEpochSecond(
                                        Math.floorDiv(local, MICROS_PER_SECOND), 0, ZoneOffset.UTC))
                                .getTotalSeconds();
        return local - offset * MICROS_PER_SECOND;
    }

    /** Returns the feed's offset at a local time, and refuses one that a clock change skips or repeats. */
    ZoneOffset offsetAt(LocalDateTime time) {
        List<ZoneOffset> offsets = zone.getRules().getValidOffsets(time);
        if (offsets.size() != 1) {
            throw new Unreadable((offsets.isEmpty() ? "does not exist in " : "is ambiguous, as it occurs twice in ")
                    + zone + "; write it with its offset");
        }
        return offsets.get(0);
    }

    private long date(byte[] text, int from, int to) {
        bytes = text;
        at = from;
        end = to;
        int year = digits(4, 4);
        char separator = at < end && bytes[at] == '/' ? '/' : '-';
        expect(separator);
        int month = digits(1, 2);
        expect(separator);
        int day = digits(1, 2);
        try {
            return LocalDate.of(year, month, day).toEpochDay();
        } catch (DateTimeException e) {
            throw new Unreadable("is an impossible date; correct it");
        }
    }

    private long timeOfDay() {
        if (!skip(' ') && !skip('T') && !skip('t')) {
            throw malformed();
        }
        int hour = digits(1, 2);
        expect(':');
        int minute = digits(2, 2);
        boolean hasSeconds = skip(':');
        int second = hasSeconds ? digits(2, 2) : 0;
        if (hour > 23 || minute > 59 || second > 59) {
            throw new Unreadable("is an impossible time; correct it");
        }
        return (hour * 3600L + minute * 60L + second) * MICROS_PER_SECOND + (hasSeconds && skip('.') ? fraction() : 0);
    }

    private int fraction() {
        int start = at;
        int micros = digits(1, MICRO_DIGITS);
        for (int read = at - start; read < MICRO_DIGITS; read++) {
            micros *= 10;
        }
        for (; isDigit(); at++) {
            if (bytes[at] != '0' && !cutFractions) {
                throw tooFine();
            }
        }
        return micros;
    }

    private int offset() {
        int seconds = 0;
        skip(' ');
        if (!skip('Z') && !skip('z') && !(skip('U') && skip('T') && skip('C'))) {
            boolean behind = bytes[at - 1] < 'A' && skip('-');
            if (!behind && !(bytes[at - 1] < 'A' && skip('+'))) {
                throw malformed();
            }
            int hours = digits(2, 2);
            int minutes = skip(':') || at < end ? digits(2, 2) : 0;
            if (hours > 18 || minutes > 59) {
                throw new Unreadable("has an impossible offset; correct it");
            }
            seconds = (behind ? -60 : 60) * (hours * 60 + minutes);
        }
        if (at < end) {
            throw malformed();
        }
        return seconds;
    }

    private int digits(int least, int most) {
        int start = at;
        int value = 0;
        for (; at - start < most && isDigit(); at++) {
            value = value * 10 + bytes[at] - '0';
        }
        if (at - start < least) {
            throw malformed();
        }
        return value;
    }

    private boolean isDigit() {
        return at < end && bytes[at] >= '0' && bytes[at] <= '9';
    }

    private boolean skip(char expected) {
        boolean found = at < end && bytes[at] == expected;
        at += found ? 1 : 0;
        return found;
    }

    private void expect(char expected) {
        if (!skip(expected)) {
            throw malformed();
        }
    }

    private static Unreadable tooFine() {
        return new Unreadable(
                "is finer than Kudu's microsecond; to drop the further digits, set cdc.cut-fractions=true");
    }

    private static Unreadable malformed() {
        return new Unreadable(
                "is not written year first, like 2024-03-01 or 2024-03-01 10:15:00, and other orders are ambiguous; give the column a pattern");
    }
}
