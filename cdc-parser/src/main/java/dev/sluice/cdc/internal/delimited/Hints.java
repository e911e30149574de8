package dev.sluice.cdc.internal.delimited;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.sluice.core.BadInputException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Guesses why a line was refused. Each hint continues the message. */
final class Hints {
    private static final List<String> COMMON_DELIMITERS = List.of("|", ",", ";", "\t", "\u0001");

    private Hints() {}

    /** Returns a hint if the line as a whole looks wrong, and otherwise nothing. */
    static String forLine(LineScanner line, DelimitedFormat format) {
        String text = line.wholeText();
        if (text.indexOf('\0') >= 0) {
            return "; the feed seems to be UTF-16, so convert it to UTF-8";
        }
        if (text.indexOf('\r') >= 0 && text.indexOf('\n') < 0) {
            return "; lines seem to end in a lone CR, so convert them to LF";
        }
        String likeliest =
                Collections.max(COMMON_DELIMITERS, Comparator.comparingInt(delimiter -> count(text, delimiter)));
        String delimiter = format.syntax().delimiter();
        boolean partOfDelimiter = delimiter.contains(likeliest) && text.contains(delimiter);
        if (count(text, likeliest) >= line.fields() && !partOfDelimiter) {
            return "; this line seems to use %s, so set the delimiter to that instead of %s"
                    .formatted(BadInputException.quote(likeliest), BadInputException.quote(delimiter));
        }
        return format.syntax().quote() == Syntax.NO_QUOTE && text.contains("\"")
                ? "; this line seems to quote its fields, so set the quote character"
                : "";
    }

    static String forWidth(LineScanner line, DelimitedFormat format, int expected) {
        String hint = forLine(line, format);
        if (!hint.isEmpty()) {
            return hint;
        }
        if (line.fields() < expected) {
            return format.layout().header()
                    ? "; give the line a field for each name in the header"
                    : "; list the feed's columns, or allow optional columns";
        }
        if (line.endsInEmptyField() && line.fields() == expected + 1) {
            hint = "; the line ends in a delimiter, so remove that if it is a stray one, or else";
        }
        hint += (hint.isEmpty() ? ";" : "") + " quote a value that holds the delimiter";
        return format.layout().header()
                ? hint + ", or name the extra field in the header"
                : hint
                        + ", or skip the extra fields. If the source has gained a column, add it to the table, and either list the feed's"
                        + " columns in cdc.columns or, if it comes last, set cdc.accept-new-columns=true";
    }

    static String forOperation(DelimitedFormat format) {
        return format.layout().header()
                ? "; remove the line if it is no change, set the codes, or say in cdc.fields that the feed has no operation"
                : "; set the codes, or say that the feed has a header, lines to skip at its start, or no operation";
    }

    /** Returns whether the text has such a field under any common delimiter, with or without quotes. */
    static boolean anyField(String text, Predicate<String> wanted) {
        return COMMON_DELIMITERS.stream()
                .flatMap(delimiter -> Splitter.on(delimiter)
                        .trimResults(CharMatcher.anyOf(" \""))
                        .splitToStream(text))
                .anyMatch(wanted);
    }

    private static int count(String text, String delimiter) {
        return CharMatcher.is(delimiter.charAt(0)).countIn(text);
    }
}
