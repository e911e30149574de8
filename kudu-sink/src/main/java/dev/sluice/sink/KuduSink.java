package dev.sluice.sink;

import static com.google.common.base.Preconditions.checkArgument;

import dev.sluice.core.Change;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Checks;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.versions.VersionCheck;
import java.io.IOException;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * Writes a stream to Kudu at least once, so that after any replay each table equals its changes applied once, in order.
 * The one exception is an update of an absent row that a later partial upsert creates: replayed, the update finds the
 * row.
 *
 * <p>The sink shuffles by primary key itself. One key's changes therefore stay in order at any parallelism, provided
 * that they reach the sink from one subtask. If their Kafka origins show otherwise, the job fails; see
 * {@link KuduSinkBuilder#versionColumn} and {@link KuduSinkBuilder#anyOrder}. Changes to different keys land in any
 * order. Tables are checked, over a connection to Kudu, when the job is submitted.
 */
@PublicEvolving
public final class KuduSink<T> implements Sink<T>, SupportsPreWriteTopology<T> {
    private static final long serialVersionUID = 1L;

    private final WriterSettings settings;
    private final KuduWriter.Factory writers;
    /** The topology is needed only to build the job graph, so it is not shipped. */
    private final transient SinkTopology<T> topology;

    KuduSink(WriterSettings settings, KuduWriter.Factory writers, SinkTopology<T> topology) {
        this.settings = settings;
        this.writers = writers;
        this.topology = topology;
    }

    /** Writes each change to the table that it names, matching columns by name. */
    public static KuduSinkBuilder<Change> forChanges(KuduCluster kudu) {
        VersionCheck.run();
        return new KuduSinkBuilder<>(kudu, null, null);
    }

    /**
     * Upserts POJOs or records, matching fields to columns as {@link TableSchema#match} does. Other columns keep their
     * value.
     */
    public static <T> KuduSinkBuilder<T> forType(KuduCluster kudu, String table, Class<T> type) {
        VersionCheck.run();
        return new KuduSinkBuilder<>(kudu, table, (schema, input, options) -> new BeanMapper<>(schema, type, options));
    }

    /**
     * Applies Flink rows by their {@link RowKind}. Named fields are matched to columns; unnamed ones follow the table's
     * order.
     */
    public static KuduSinkBuilder<Row> forRows(KuduCluster kudu, String table) {
        VersionCheck.run();
        return new KuduSinkBuilder<>(kudu, table, FlinkRowMapper::new);
    }

    /**
     * Applies any other records that have a {@link RowKind}, as {@link #forRows} does. {@code kudu-sql} offers it for
     * {@code RowData}.
     */
    public static <T> KuduSinkBuilder<T> forChangelog(KuduCluster kudu, String table, Changelog<T> changelog) {
        VersionCheck.run();
        Checks.serializable("The changelog", changelog);
        return new KuduSinkBuilder<>(
                kudu, table, (schema, input, options) -> new ChangelogMapper<>(schema, changelog, options));
    }

    /**
     * Writes the changes that a mapper makes of each input. The builder that the mapper is handed has this table's
     * schema.
     */
    public static <T> KuduSinkBuilder<T> forMapper(KuduCluster kudu, String table, ChangeMapper<T> mapper) {
        VersionCheck.run();
        Checks.serializable("The mapper", mapper);
        return new KuduSinkBuilder<>(kudu, table, (schema, input, options) -> {
            checkArgument(
                    options.equals(FieldMapper.Options.DEFAULT),
                    "operation, nullsAreMissing and cutFractions do not apply to a mapper, which decides all that itself; remove them");
            return mapper;
        });
    }

    // Flink requires the writer's input type to be the sink's type, but never checks it.
    // The writer really gets changes.
    @Override
    @SuppressWarnings("unchecked")
    public DataStream<T> addPreWriteTopology(DataStream<T> input) {
        return (DataStream<T>) topology.leadToWriter(input);
    }

    @Override
    @SuppressWarnings("unchecked")
    public SinkWriter<T> createWriter(WriterInitContext context) throws IOException {
        return (SinkWriter<T>) new KuduWriter.Setup(settings, context).createWith(writers);
    }
}
