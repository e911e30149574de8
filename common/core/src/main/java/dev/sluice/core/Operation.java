package dev.sluice.core;

import java.io.IOException;
import org.apache.flink.annotation.PublicEvolving;

/** What a {@link Change} does to its key's row. Each may be replayed: none fails because a row exists or does not. */
@PublicEvolving
public enum Operation {
    /** Creates the row or replaces it. Missing cells take their column's default, or null. */
    INSERT('I'),
    /** Creates the row or changes it. Missing cells keep their value. */
    UPSERT('P'),
    /** Changes the row if it exists. Missing cells keep their value, even in required columns. */
    UPDATE('U'),
    /** Removes the row if it exists. Only the key is read. */
    DELETE('D');

    /** The byte that identifies this operation in a serialized change. */
    final char code;

    Operation(char code) {
        this.code = code;
    }

    static Operation ofCode(int code) throws IOException {
        return switch (code) {
            case 'I' -> INSERT;
            case 'P' -> UPSERT;
            case 'U' -> UPDATE;
            case 'D' -> DELETE;
            default -> throw new IOException("A stored change has the unknown operation code " + code);
        };
    }
}
