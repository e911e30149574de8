package dev.sluice.cdc.internal;

import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An encoding of changes, such as delimited lines. A format only finds the operations, table names and values in its
 * input. It asks a {@link TableResolver} for tables, has {@code internal.values} convert text, and leaves key changes,
 * truncates, hooks and dead letters to a {@link ChangeOutput}.
 */
public interface Format extends Serializable {
    /** Returns the schema that a table's changes usually have, and refuses a table that the settings do not fit. */
    TableSchema schemaOfChanges(TableSchema table);

    /** Returns the maximum length of a line in bytes, which may depend on this JVM's heap. */
    int lineLimit();

    /** Returns the error message for a line that is longer than {@link #lineLimit()}. */
    String lineIsTooLong();

    Reader newReader(TableResolver tables, ChangeOutput out);

    /** Reads one message or file after another, on one thread at a time. */
    interface Reader {
        /** Starts a message or file. */
        void begin(Origin origin);

        /**
         * Reads whole physical lines, and returns how many bytes it consumed. Unless this part is the last, it leaves
         * unread a line that may continue in the next part.
         */
        int read(byte[] bytes, int length, boolean last);

        /** Returns the place in the input that is being read. */
        Origin position();

        /** Reads a tombstone's key as a row that has only its key, or returns null if its table is filtered out. */
        @Nullable
        PackedRow readKey(byte[] key);

        /** Returns the columns that each table's input is known to hold, for a checkpoint. Any thread may call it. */
        Map<String, List<String>> knownColumns();

        void restoreKnownColumns(Map<String, List<String>> stored);
    }
}
