package dev.sluice.router;

import java.io.Serializable;
import java.util.regex.Pattern;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.util.function.SerializableFunction;

/** A test of a record. */
@PublicEvolving
@FunctionalInterface
public interface Rule<T> extends Serializable {
    boolean test(T record);

    static Rule<String> startsWith(String prefix) {
        return text -> text.startsWith(prefix);
    }

    /** Matches text in which the regular expression is found anywhere; anchor it with {@code ^} and {@code $}. */
    static Rule<String> matches(String regex) {
        Pattern pattern = Pattern.compile(regex);
        return text -> pattern.matcher(text).find();
    }

    /** Applies a rule to a part of the record, as in {@code on(Event::type, startsWith("order"))}. */
    static <T, P> Rule<T> on(SerializableFunction<T, P> part, Rule<? super P> rule) {
        return record -> rule.test(part.apply(record));
    }
}
