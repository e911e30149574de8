package dev.sluice.router;

import static com.google.common.base.Preconditions.checkArgument;

import dev.sluice.core.BadInputException;
import java.util.regex.Pattern;

/** Kafka's rule for the names of topics. */
final class TopicNames {
    static final String RULE = "use 1 to 249 ASCII letters, digits, dots, underscores or hyphens";

    private static final Pattern LEGAL = Pattern.compile("(?!\\.{1,2}$)[a-zA-Z0-9._-]{1,249}");

    private TopicNames() {}

    static boolean isLegal(String name) {
        return LEGAL.matcher(name).matches();
    }

    static String declared(String name) {
        checkArgument(isLegal(name), "%s is not a topic's name; %s", BadInputException.quote(name), RULE);
        return name;
    }
}
