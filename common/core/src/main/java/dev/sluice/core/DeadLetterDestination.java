package dev.sluice.core;

import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.annotation.PublicEvolving;

/** Somewhere to keep dead letters. Delivery is at least once: a replay after a failure may repeat a letter. */
@PublicEvolving
@FunctionalInterface
public interface DeadLetterDestination extends Serializable {
    /** Opens a writer for one subtask, which uses it from one thread. */
    Writer open() throws IOException;

    /**
     * Refuses a destination that cannot work. A builder calls it when it is given the destination, before the job is
     * submitted.
     */
    default void check() {}

    /** Takes one subtask's dead letters. */
    interface Writer extends Closeable {
        void write(DeadLetter letter) throws IOException;

        /** Returns once every letter written so far is durable. It is called before each checkpoint. */
        void flush() throws IOException;

        @Override
        default void close() throws IOException {}
    }
}
