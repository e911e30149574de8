package consumer;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.ChangeHooks;
import dev.sluice.cdc.KafkaMessages;
import dev.sluice.core.Change;
import dev.sluice.core.Message;
import dev.sluice.core.Operation;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.dimension.DimensionJoin;
import dev.sluice.dimension.KuduDimension;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.router.KafkaRouter;
import dev.sluice.router.TopicRouter;
import dev.sluice.sink.KuduSink;
import dev.sluice.sink.KuduWriter;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Servers.class)
class ConsumerTest {
    public static class NoDrafts extends ChangeHooks {
        @Override
        protected boolean keep(Change change) {
            return !"draft".equals(change.row().getString("name"));
        }
    }

    public static class SoftDeletes extends KuduWriter {
        public SoftDeletes(Setup setup) throws IOException {
            super(setup);
        }

        @Override
        protected Change prepare(Change change) {
            return change.operation() == Operation.DELETE
                    ? Change.update(
                            change.row().toBuilder().set("name", "deleted").build())
                    : change;
        }
    }

    public static class ItemNames extends DimensionJoin<Long, PackedRow, String> {
        @Override
        protected void onMatch(Long id, PackedRow item, Collector<String> out) {
            out.collect(item.getString("name"));
        }

        @Override
        protected void onMiss(Long id, Collector<String> out) {
            out.collect("no " + id);
        }
    }

    public static class ByKind extends TopicRouter<String> {
        private final String found;
        private final String missed;

        ByKind(String found, String missed) {
            this.found = found;
            this.missed = missed;
        }

        @Override
        protected List<String> topicsOf(String name) {
            return List.of(name.startsWith("no ") ? missed : found);
        }
    }

    @Test
    void theMainJobAndASubclassOfEachOperator(TestKudu servers, TestKafka kafka) throws Exception {
        assertEquals(System.getProperty("flink.version"), EnvironmentInformation.getVersion());
        String items = kafka.newTopic("items", 1);
        String found = kafka.newTopic("found", 1);
        String missed = kafka.newTopic("missed", 1);
        KuduCluster kudu = KuduCluster.at(servers.masters());
        kudu.createIfAbsent(NewTable.of(TableSchema.parse(items, "id:int64:key,name:string")));
        kafka.send(items, "I|1|bolt\nI|2|nut\nI|3|draft", "D|2");

        StreamExecutionEnvironment main = LocalFlink.environment(2, "execution.checkpointing.interval=1 s");
        KafkaSource<Message> source = KafkaMessages.source(kafka.servers(), items, items)
                .setBounded(OffsetsInitializer.latest())
                .build();
        CdcParser.delimited("|")
                .table(items)
                .schemas(kudu.schemas())
                .hooks(new NoDrafts())
                .build()
                .parse(main.fromSource(source, WatermarkStrategy.noWatermarks(), "Kafka"))
                .sinkTo(KuduSink.forChanges(kudu).writer(SoftDeletes::new).build());
        main.execute();

        StreamExecutionEnvironment second = LocalFlink.environment(1);
        KuduDimension.of(kudu, items)
                .build()
                .join(second.fromSequence(1, 3), id -> id, new ItemNames())
                .sinkTo(KafkaRouter.forStrings(kafka.servers())
                        .router(new ByKind(found, missed))
                        .build());
        second.execute();

        StreamTableEnvironment sql = StreamTableEnvironment.create(LocalFlink.environment(1));
        sql.executeSql("CREATE CATALOG k WITH ('type' = 'kudu', 'masters' = '" + servers.masters() + "')");

        assertEquals(
                Row.of("bolt"),
                sql.executeSql("SELECT name FROM k.`default`." + items + " WHERE id = 1")
                        .collect()
                        .next());
        assertEquals(
                List.of("bolt", "deleted"),
                kafka.read(found).stream().map(ConsumerRecord::value).toList());
        assertEquals(
                List.of("no 3"),
                kafka.read(missed).stream().map(ConsumerRecord::value).toList());
    }
}
