package dev.sluice.router;

import dev.sluice.core.BadInputException;
import dev.sluice.core.HookContext;
import dev.sluice.core.internal.UserCode;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides where a record goes.
 *
 * @param toEveryTopic the records that go where any rule or the fallback would send them
 */
record Routing<T>(
        List<Entry<T>> rules,
        boolean everyMatch,
        @Nullable TopicRouter<T> fallback,
        @Nullable Rule<? super T> toEveryTopic)
        implements Serializable {
    record Entry<T>(Rule<? super T> rule, List<Route> routes) implements Serializable {}

    void open(HookContext context) throws Exception {
        if (fallback != null) {
            fallback.onOpen(context);
        }
    }

    void close() throws Exception {
        if (fallback != null) {
            fallback.onClose();
        }
    }

    /** Returns at least one route, or throws a {@link BadInputException}. */
    List<Route> routesOf(T record) {
        try {
            if (toEveryTopic != null && toEveryTopic.test(record)) {
                return rules.stream()
                        .map(Entry::routes)
                        .reduce(fallback == null ? List.of() : fallbackOf(record), Routing::joined);
            }
            List<Route> matched = List.of();
            for (int i = 0; i < rules.size() && (everyMatch || matched.isEmpty()); i++) {
                if (rules.get(i).rule().test(record)) {
                    matched = matched.isEmpty()
                            ? rules.get(i).routes()
                            : joined(matched, rules.get(i).routes());
                }
            }
            return matched.isEmpty() ? fallbackOf(record) : matched;
        } catch (Exception e) {
            throw UserCode.failure("Choosing the topic of", record, e);
        }
    }

    private static List<Route> joined(List<Route> first, List<Route> more) {
        return Stream.concat(
                        first.stream(),
                        more.stream()
                                .filter(route -> first.stream()
                                        .noneMatch(taken -> taken.topic().equals(route.topic()))))
                .toList();
    }

    private List<Route> fallbackOf(T record) throws Exception {
        if (fallback instanceof TopicRouter.Fixed<T> fixed) {
            return fixed.route;
        }
        List<? extends @Nullable String> topics = fallback == null ? List.of() : fallback.topicsOf(record);
        if (topics.isEmpty()) {
            throw new BadInputException(
                    fallback == null
                            ? "no rule matches it; add a rule or a fallback"
                            : "the router gave it no topic; return one, or filter the stream");
        }
        return topics.size() == 1
                ? List.of(route(topics.get(0)))
                : topics.stream().distinct().map(Routing::route).toList();
    }

    private static Route route(@Nullable String topic) {
        if (topic == null) {
            throw new BadInputException("its topic is null; return a name, or filter the stream");
        }
        return new Route(topic, Route.DEFAULT_SERIALIZER);
    }

    boolean fansOut() {
        return (everyMatch && rules.size() > 1)
                || (toEveryTopic != null && rulesChooseAmongTopics())
                || rules.stream().anyMatch(entry -> entry.routes().size() > 1);
    }

    boolean rulesChooseAmongTopics() {
        return !rules.isEmpty() && (computesTopics() || declaredTopics().size() > 1);
    }

    boolean computesTopics() {
        return fallback != null && !(fallback instanceof TopicRouter.Fixed);
    }

    Set<String> declaredTopics() {
        Stream<String> ofFallback = fallback == null
                ? Stream.of()
                : fallback.declaredTopics().stream().map(TopicNames::declared);
        return Stream.concat(
                        rules.stream().flatMap(entry -> entry.routes().stream()).map(Route::topic), ofFallback)
                .collect(Collectors.toSet());
    }
}
