package dev.sluice.dimension;

import java.io.Serializable;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** What an inner join does with an event that matches no row. */
@PublicEvolving
public final class OnMiss<E> implements Serializable {
    private static final long serialVersionUID = 1L;

    final @Nullable OutputTag<E> sideOutput;
    final boolean fails;

    private OnMiss(@Nullable OutputTag<E> sideOutput, boolean fails) {
        this.sideOutput = sideOutput;
        this.fails = fails;
    }

    public static <E> OnMiss<E> drop() {
        return new OnMiss<>(null, false);
    }

    /** Fails the job, naming the key. */
    public static <E> OnMiss<E> fail() {
        return new OnMiss<>(null, true);
    }

    /** Sends the event to the join's side output with this tag. */
    public static <E> OnMiss<E> sideOutput(OutputTag<E> tag) {
        // The tag is copied because it is often an anonymous class, which would serialize its enclosing object too.
        return new OnMiss<>(new OutputTag<>(tag.getId(), tag.getTypeInfo()), false);
    }
}
