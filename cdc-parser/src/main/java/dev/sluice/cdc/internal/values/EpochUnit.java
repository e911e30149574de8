package dev.sluice.cdc.internal.values;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Locale;
import java.util.regex.Pattern;

/** A unit in which a feed counts time since 1970, named as in the pattern {@code epoch-millis}. */
enum EpochUnit {
    DAYS("86400"),
    SECONDS("1"),
    MILLIS("1e-3"),
    MICROS("1e-6"),
    NANOS("1e-9");

    static final String PREFIX = "epoch-";
    /** The form of a count. It allows no exponent, because a spreadsheet that writes one has dropped digits. */
    static final Pattern COUNT = Pattern.compile("[+-]?\\d{1,20}(\\.\\d{1,9})?");

    private static final BigDecimal FIRST_SECOND =
            DAYS.seconds.multiply(BigDecimal.valueOf(LocalDate.of(1, 1, 1).toEpochDay()));
    private static final BigDecimal END_SECOND =
            DAYS.seconds.multiply(BigDecimal.valueOf(LocalDate.of(10_000, 1, 1).toEpochDay()));

    private final BigDecimal seconds;

    EpochUnit(String seconds) {
        this.seconds = new BigDecimal(seconds);
    }

    Instant parse(String text) {
        if (!COUNT.matcher(text).matches()) {
            throw new Unreadable(
                    "is not the plain number that the pattern '" + this + "' needs; correct the value or the pattern");
        }
        BigDecimal exact = new BigDecimal(text).multiply(seconds);
        if (exact.compareTo(FIRST_SECOND) < 0 || exact.compareTo(END_SECOND) >= 0) {
            throw new Unreadable("is outside the years 1 to 9999 under the pattern '" + this + "'; check the unit");
        }
        BigDecimal whole = exact.setScale(0, RoundingMode.FLOOR);
        return Instant.ofEpochSecond(
                whole.longValue(), exact.subtract(whole).movePointRight(9).longValue());
    }

    @Override
    public String toString() {
        return PREFIX + name().toLowerCase(Locale.ROOT);
    }
}
