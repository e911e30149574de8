package dev.sluice.router;

import static com.google.common.base.Preconditions.checkState;

import dev.sluice.core.BadInputException;
import dev.sluice.core.HookContext;
import dev.sluice.core.internal.AttemptResources;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** What Flink's sink calls for each record. */
final class RecordSchemas {
    private RecordSchemas() {}

    record Direct<T>(Routing<T> routing, Dispatcher<T> dispatcher) implements KafkaRecordSerializationSchema<T> {
        @Override
        public void open(SerializationSchema.InitializationContext context, KafkaSinkContext sink) throws Exception {
            AttemptResources.closeLater(routing::close, context.getMetricGroup(), context.getUserCodeClassLoader());
            routing.open(HookContext.of(context.getMetricGroup()));
            dispatcher.open(context);
        }

        @Override
        public ProducerRecord<byte[], byte[]> serialize(T record, KafkaSinkContext sink, @Nullable Long timestamp) {
            List<Route> routes;
            try {
                routes = routing.routesOf(record);
            } catch (BadInputException e) {
                return dispatcher.refuse(record, Route.DEFAULT_SERIALIZER, e);
            }
            checkState(
                    routes.size() == 1,
                    "The router chose several topics for one record, and Flink's sink sends one; call sinkTo(stream) instead of build()");
            return dispatcher.send(record, routes.get(0).topic(), routes.get(0).serializer(), timestamp);
        }
    }

    record AfterFanOut<T>(Dispatcher<T> dispatcher)
            implements KafkaRecordSerializationSchema<Tuple3<T, String, Integer>> {
        @Override
        public void open(SerializationSchema.InitializationContext context, KafkaSinkContext sink) throws Exception {
            dispatcher.open(context);
        }

        @Override
        public ProducerRecord<byte[], byte[]> serialize(
                Tuple3<T, String, Integer> routed, KafkaSinkContext sink, @Nullable Long timestamp) {
            return routed.f2 == FanOut.UNROUTABLE
                    ? dispatcher.refuse(routed.f0, Route.DEFAULT_SERIALIZER, new BadInputException(routed.f1))
                    : dispatcher.send(routed.f0, routed.f1, routed.f2, timestamp);
        }
    }
}
