package dev.sluice.cdc.internal.delimited;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.sluice.core.BadInputException;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a feed's bytes divide into lines and fields.
 *
 * @param maxLineBytes the user's limit, or {@link #NO_CHOSEN_LIMIT}
 */
public record Syntax(
        String delimiter,
        int quote,
        boolean escapes,
        @Nullable String nullMarker,
        @Nullable String missingMarker,
        String charset,
        int maxLineBytes)
        implements Serializable {
    public static final int NO_QUOTE = 256;
    static final int MAX_FIELDS = 4096;
    public static final int NO_CHOSEN_LIMIT = 0;
    static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

    private static final int USUAL_LIMIT_BYTES = 32 << 20;
    /**
     * The default limit is a small part of the heap, because a line is held several times over on its way: as input, as
     * a row, in transit, and perhaps as a dead letter's JSON.
     */
    private static final int DEFAULT_LIMIT_BYTES = (int) Math.min(USUAL_LIMIT_BYTES, HEAP_BYTES / 16);

    public Syntax {
        String shown = BadInputException.quote(delimiter);
        checkArgument(
                !delimiter.isEmpty() && CharMatcher.anyOf("\r\n").matchesNoneOf(delimiter),
                "The delimiter is %s; give some text without a line break",
                shown);
        checkArgument(
                quote == NO_QUOTE || (quote < 128 && ("\r\n" + delimiter).indexOf(quote) < 0),
                "The quote %s must be an ASCII character that is not in the delimiter %s",
                BadInputException.quote((char) quote),
                shown);
        checkArgument(
                !escapes || !delimiter.contains("\\"),
                "The delimiter %s holds a backslash, so turn backslash escapes off",
                shown);
        checkArgument(
                nullMarker == null || !nullMarker.equals(missingMarker),
                "Null and missing are both marked by '%s'; give them different markers",
                nullMarker);
        checkArgument(
                Stream.of(nullMarker, missingMarker).noneMatch(marker -> marker != null && marker.contains(delimiter)),
                "The null or missing marker holds the delimiter %s, so it could never be found; choose another",
                shown);
        checkArgument(
                new String("a\r\n".getBytes(US_ASCII), Charset.forName(charset)).equals("a\r\n"),
                "The charset %s does not keep ASCII as it is; convert the feed to UTF-8",
                charset);
    }

    /** Returns the maximum length of a line in bytes, which by default depends on this JVM's heap. */
    int lineLimit() {
        return maxLineBytes == NO_CHOSEN_LIMIT ? DEFAULT_LIMIT_BYTES : maxLineBytes;
    }

    String lineIsTooLong() {
        boolean byHeap = maxLineBytes == NO_CHOSEN_LIMIT && DEFAULT_LIMIT_BYTES < USUAL_LIMIT_BYTES;
        return "the line is longer than the limit of %d bytes%s; look for an unclosed quote, check the line ends, or raise %s"
                .formatted(
                        lineLimit(),
                        byHeap ? " that goes with a heap of " + (HEAP_BYTES >> 20) + " MiB" : "",
                        byHeap ? "the heap" : "cdc.max-line-bytes");
    }

    static byte @Nullable [] bytesOf(@Nullable String marker) {
        return marker == null ? null : marker.getBytes(UTF_8);
    }
}
