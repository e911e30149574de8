package dev.sluice.router;

import dev.sluice.core.HookContext;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.connector.kafka.sink.TopicSelector;
import org.jspecify.annotations.Nullable;

/** The base class for routing of your own. It is a hook, and has the contract that {@link HookContext} describes. */
@PublicEvolving
public abstract class TopicRouter<T> implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Runs once in each subtask, before the first record. */
    protected void onOpen(HookContext context) throws Exception {}

    /**
     * Runs once at the end, however the task ended. In a sink from {@link KafkaRouter#build}, that is when the subtask
     * restarts or the job leaves the TaskManager.
     */
    protected void onClose() throws Exception {}

    /**
     * Returns a record's topics; several need {@link KafkaRouter#sinkTo}. With none, or a {@code BadInputException},
     * the record cannot be sent.
     */
    protected abstract List<? extends @Nullable String> topicsOf(T record) throws Exception;

    /** Returns the topics to check when the sink is built. Others may be returned by {@link #topicsOf} all the same. */
    protected List<String> declaredTopics() {
        return List.of();
    }

    static final class Fixed<T> extends TopicRouter<T> {
        private static final long serialVersionUID = 1L;

        final List<Route> route;
        private final List<String> topic;

        Fixed(String topic) {
            this.topic = List.of(topic);
            route = List.of(new Route(topic, Route.DEFAULT_SERIALIZER));
        }

        @Override
        protected List<String> topicsOf(T record) {
            return topic;
        }

        @Override
        protected List<String> declaredTopics() {
            return topic;
        }
    }

    static final class Selected<T> extends TopicRouter<T> {
        private static final long serialVersionUID = 1L;

        private final TopicSelector<? super T> selector;

        Selected(TopicSelector<? super T> selector) {
            this.selector = selector;
        }

        @Override
        protected List<? extends @Nullable String> topicsOf(T record) {
            return Collections.singletonList(selector.apply(record));
        }
    }
}
