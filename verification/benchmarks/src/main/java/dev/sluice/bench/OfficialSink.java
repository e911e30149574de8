package dev.sluice.bench;

import dev.sluice.core.TableSchema;
import java.util.List;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.connector.kudu.connector.KuduTableInfo;
import org.apache.flink.connector.kudu.connector.writer.AbstractSingleOperationMapper;
import org.apache.flink.connector.kudu.connector.writer.KuduOperationMapper;
import org.apache.flink.connector.kudu.connector.writer.KuduWriterConfig;
import org.apache.flink.connector.kudu.connector.writer.RowOperationMapper;
import org.apache.flink.connector.kudu.sink.KuduSink;
import org.apache.flink.types.Row;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.Operation;
import org.apache.kudu.client.SessionConfiguration;

/** The official connector's sink, as it comes and at its best. */
final class OfficialSink {
    static final int TUNED_BUFFER = 20_000;

    private OfficialSink() {}

    static Sink<Row> withDefaults(String masters, TableSchema table) {
        return sink(
                table,
                KuduWriterConfig.Builder.setMasters(masters),
                new RowOperationMapper(
                        table.names().toArray(String[]::new), AbstractSingleOperationMapper.KuduOperation.UPSERT));
    }

    /** Has a large buffer, and a hand-written mapper that sets cells by index. */
    static Sink<Row> tuned(String masters, TableSchema table) {
        return sink(
                table,
                KuduWriterConfig.Builder.setMasters(masters).setMaxBufferSize(TUNED_BUFFER),
                (row, kudu) -> List.of(upsert(row, kudu)));
    }

    /** Does what the code in many blogs does. */
    static Sink<Row> flushingEveryRow(String masters, TableSchema table) {
        return sink(
                table,
                KuduWriterConfig.Builder.setMasters(masters)
                        .setConsistency(SessionConfiguration.FlushMode.AUTO_FLUSH_SYNC),
                (row, kudu) -> List.of(upsert(row, kudu)));
    }

    static Operation upsert(Row row, KuduTable table) {
        Operation upsert = table.newUpsert();
        for (int i = 0; i < row.getArity(); i++) {
            upsert.getRow().addObject(i, row.getField(i));
        }
        return upsert;
    }

    private static Sink<Row> sink(TableSchema table, KuduWriterConfig.Builder config, KuduOperationMapper<Row> mapper) {
        return KuduSink.<Row>builder()
                .setTableInfo(KuduTableInfo.forTable(table.table()))
                .setWriterConfig(config.build())
                .setOperationMapper(mapper)
                .build();
    }
}
