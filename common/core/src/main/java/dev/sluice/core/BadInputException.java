package dev.sluice.core;

import java.util.HexFormat;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/**
 * Signals that one input is invalid and would fail again on any retry. Only this kind of failure may become a
 * {@link DeadLetter}.
 */
@PublicEvolving
public class BadInputException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int SHOWN_CHARACTERS = 80;

    public BadInputException(String message) {
        super(message);
    }

    public BadInputException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Describes a value that its column cannot take. {@code problem} continues the sentence that names the value. */
    public static BadInputException inColumn(Column column, @Nullable Object value, String problem) {
        return new BadInputException(
                "column '%s' (%s): %s %s".formatted(column.name(), column.typeName(), quote(value), problem));
    }

    /** Returns a value as messages show it: quoted, shortened and on one line. */
    public static String quote(@Nullable Object value) {
        if (value == null) {
            return "null";
        }
        String text = value instanceof byte[] bytes
                ? HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, SHOWN_CHARACTERS))
                : value.toString();
        StringBuilder shown = new StringBuilder("'");
        text.codePoints()
                .limit(SHOWN_CHARACTERS)
                .forEach(c -> shown.append(Character.isISOControl(c) ? "\\u%04x".formatted(c) : Character.toString(c)));
        return shown.append(text.codePointCount(0, text.length()) > SHOWN_CHARACTERS ? "...'" : "'")
                .toString();
    }
}
