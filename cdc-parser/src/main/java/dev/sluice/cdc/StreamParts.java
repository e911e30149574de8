package dev.sluice.cdc;

import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Origin;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.function.Consumer;

/** Feeds a stream to a reader a buffer at a time, so that memory follows the longest line and not the stream's length. */
final class StreamParts {
    private final InputStream stream;
    private final ChangeReader reader;
    private final int maxLineBytes;
    private byte[] buffer = new byte[64 << 10];
    private int size;
    private boolean ended;

    StreamParts(InputStream stream, Origin origin, ChangeReader reader, int maxLineBytes) {
        this.stream = stream;
        this.reader = reader;
        this.maxLineBytes = maxLineBytes;
        reader.begin(origin);
    }

    boolean ended() {
        return ended;
    }

    void readNext(Consumer<Change> out, Consumer<DeadLetter> badLines) throws IOException {
        size += stream.readNBytes(buffer, size, buffer.length - size);
        ended = size < buffer.length;
        int whole = size;
        while (!ended && whole > 0 && buffer[whole - 1] != '\n') {
            whole--;
        }
        int used = reader.readPart(buffer, whole, ended, out, badLines);
        size -= used;
        System.arraycopy(buffer, used, buffer, 0, size);
        if (size > maxLineBytes + "\r\n".length()) {
            // Not a dead letter, which would have to hold all of the line.
            throw new BadInputException(reader.position()
                    .locate(
                            "the line is longer than the limit of %d bytes; look for an unclosed quote, check the line ends, or raise the limit"
                                    .formatted(maxLineBytes)));
        }
        if (size > buffer.length / 2) {
            buffer = Arrays.copyOf(buffer, 2 * buffer.length);
        }
    }
}
