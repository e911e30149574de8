package dev.sluice.bench;

import static java.util.stream.Collectors.joining;

import dev.sluice.core.TableSchema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** DDL that both SQL connectors take. The class path decides which of them answers to the name {@code kudu}. */
final class Sql {
    private Sql() {}

    static void declare(StreamTableEnvironment sql, String name, String masters, TableSchema table, String options) {
        String columns = table.columns().stream()
                .map(column -> "`" + column.name() + "` "
                        + switch (column.type()) {
                            case INT32 -> "INT";
                            case INT64 -> "BIGINT";
                            case BOOL -> "BOOLEAN";
                            case TIMESTAMP -> "TIMESTAMP(3)";
                            default -> column.type().name();
                        })
                .collect(joining(", "));
        sql.executeSql(
                "CREATE TABLE %s (%s, PRIMARY KEY (%s) NOT ENFORCED) WITH ('connector' = 'kudu', 'masters' = '%s', 'table-name' = '%s'%s)"
                        .formatted(
                                name, columns, String.join(", ", table.keyNames()), masters, table.table(), options));
    }

    static String sinkOptions(String contender) {
        return contender.endsWith("tuned") ? ", 'sink.max-buffer-size' = '" + OfficialSink.TUNED_BUFFER + "'" : "";
    }

    /** Returns each connector's best cache. The official one has no full cache, so its partial one gets room for every row and no expiry. */
    static String lookupOptions(String contender) {
        return contender.startsWith("sluice")
                ? ", 'lookup.cache' = 'FULL'"
                : ", 'lookup.cache' = 'PARTIAL', 'lookup.partial-cache.max-rows' = '10000000'";
    }
}
