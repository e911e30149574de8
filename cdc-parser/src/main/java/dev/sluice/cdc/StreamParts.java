package dev.sluice.cdc;

import dev.sluice.cdc.internal.FileNames;
import dev.sluice.cdc.internal.Format;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Origin;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Feeds a stream to a reader a buffer at a time, so that memory use depends on the longest line, not on the stream's
 * length.
 */
final class StreamParts {
    private static final int PART_BYTES = 64 << 10;
    private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 8;

    private final InputStream stream;
    private final ChangeReader reader;
    private final String source;
    private final Format format;
    private byte[] buffer = new byte[PART_BYTES];
    private int size;
    private boolean ended;

    StreamParts(InputStream stream, Origin origin, ChangeReader reader) {
        this.stream = stream;
        this.reader = reader;
        source = origin.source();
        format = reader.format();
        reader.begin(origin);
    }

    boolean ended() {
        return ended;
    }

    void readNext(Consumer<Change> out, Consumer<DeadLetter> badLines) throws IOException {
        if (FileNames.isTicdcSchema(source)) {
            reader.readTicdcSchema(stream.readNBytes(format.lineLimit()), badLines);
            ended = true;
            return;
        }
        size += stream.readNBytes(buffer, size, buffer.length - size);
        ended = size < buffer.length;
        int whole = size;
        while (!ended && whole > 0 && buffer[whole - 1] != '\n') {
            whole--;
        }
        int used = reader.readPart(buffer, whole, ended, out, badLines);
        size -= used;
        System.arraycopy(buffer, used, buffer, 0, size);
        if (size - "\r\n".length() > format.lineLimit()) {
            // This fails the job, because a dead letter would have to hold the whole line.
            throw new BadInputException(reader.position().locate(format.lineIsTooLong()));
        }
        if (size > buffer.length / 2) {
            grow();
        }
    }

    private void grow() {
        long length = Math.min(2L * buffer.length, (long) format.lineLimit() + PART_BYTES);
        try {
            buffer = Arrays.copyOf(buffer, (int) Math.min(length, LARGEST_ARRAY));
        } catch (OutOfMemoryError e) {
            throw reader.outOfMemory(size, e);
        }
    }
}
