package dev.sluice.sql;

import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.internal.KuduConnection;
import dev.sluice.kudu.internal.KuduTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.exceptions.CatalogException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.kudu.Type;
import org.apache.kudu.client.AlterTableOptions;
import org.apache.kudu.client.KuduTable;

/** A Kudu cluster's tables, as one database. Kudu stores no views or functions, so those last for the session. */
final class KuduCatalog extends GenericInMemoryCatalog {
    private final Map<String, String> connection;
    private final KuduCluster cluster;

    KuduCatalog(String name, String database, Map<String, String> connection) {
        super(name, database);
        this.connection = connection;
        cluster = KuduOptions.cluster(Configuration.fromMap(connection));
    }

    @Override
    public List<String> listTables(String database) throws DatabaseNotExistException {
        return Stream.concat(
                        super.listTables(database).stream(),
                        KuduConnection.briefly(
                                cluster, kudu -> kudu.client().getTablesList().getTablesList())
                                .stream())
                .sorted()
                .toList();
    }

    @Override
    public boolean tableExists(ObjectPath path) {
        return super.tableExists(path) || isInKudu(path);
    }

    @Override
    public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
        if (!isInKudu(path)) {
            return super.getTable(path);
        }
        KuduTable opened = KuduConnection.briefly(cluster, kudu -> kudu.open(path.getObjectName()));
        TableSchema table = KuduTypes.schemaOf(opened);
        Schema.Builder columns = Schema.newBuilder().primaryKey(table.keyNames());
        Map<String, DataType> noted = notedTypesOf(opened);
        table.columns()
                .forEach(column ->
                        columns.column(column.name(), noted.getOrDefault(column.name(), SqlTypes.toSql(column))));
        Map<String, String> options = new HashMap<>(connection);
        options.put(FactoryUtil.CONNECTOR.key(), KuduOptions.IDENTIFIER);
        options.put(KuduOptions.TABLE.key(), table.table());
        return CatalogTable.newBuilder()
                .schema(columns.build())
                .options(options)
                .build();
    }

    /** Returns the types with which the catalog was given a table's timestamp columns. */
    private static Map<String, DataType> notedTypesOf(KuduTable table) {
        Map<String, DataType> types = new HashMap<>();
        table.getSchema().getColumns().stream()
                .filter(column -> column.getType() == Type.UNIXTIME_MICROS)
                .forEach(column ->
                        TimestampComments.typeOf(column).ifPresent(type -> types.put(column.getName(), type)));
        return types;
    }

    @Override
    public void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists)
            throws TableAlreadyExistException, DatabaseNotExistException {
        if (!(table instanceof ResolvedCatalogTable resolved)
                || !databaseExists(path.getDatabaseName())
                || tableExists(path)) {
            // This is a view, a missing database or an existing table, all of which the superclass handles.
            super.createTable(path, table, ignoreIfExists);
            return;
        }
        refuseWhatKuduCannotKeep(path, resolved);
        ResolvedSchema schema = resolved.getResolvedSchema();
        cluster.createIfAbsent(KuduOptions.newTable(
                new DeclaredTable(
                        cluster,
                        path.getObjectName(),
                        SqlTypes.rowType(schema.toPhysicalRowDataType()),
                        SqlTypes.primaryKey(schema)),
                Configuration.fromMap(table.getOptions())));
        noteTypes(path, schema);
    }

    private void noteTypes(ObjectPath path, ResolvedSchema schema) {
        List<Column> columns = schema.getColumns().stream()
                .filter(TimestampComments::needsNote)
                .toList();
        if (!columns.isEmpty()) {
            AlterTableOptions comments = new AlterTableOptions();
            columns.forEach(column -> comments.changeComment(column.getName(), TimestampComments.commentOf(column)));
            alter(path, comments);
        }
    }

    private void refuseWhatKuduCannotKeep(ObjectPath path, ResolvedCatalogTable table) {
        Map<String, String> options = new TreeMap<>(table.getOptions());
        KuduOptions.CREATION.forEach(option -> options.remove(option.key()));
        options.remove(FactoryUtil.CONNECTOR.key(), KuduOptions.IDENTIFIER);
        Stream.of(KuduOptions.TABLE.key(), "table-name").forEach(key -> options.remove(key, path.getObjectName()));
        connection.forEach(options::remove);
        List<String> lost = new ArrayList<>(options.keySet());
        table.getResolvedSchema().getColumns().stream()
                .filter(column -> !column.isPhysical())
                .forEach(column -> lost.add("column " + column.getName()));
        table.getResolvedSchema().getWatermarkSpecs().forEach(watermark -> lost.add("WATERMARK"));
        table.getDistribution().ifPresent(distribution -> lost.add("DISTRIBUTED BY"));
        table.getPartitionKeys().forEach(key -> lost.add("PARTITIONED BY " + key));
        KuduOptions.refuseIf(
                !lost.isEmpty(),
                "Kudu cannot store %s with table '%s'; use CREATE TEMPORARY TABLE, or an OPTIONS hint in the query"
                        .formatted(lost, path.getObjectName()));
    }

    @Override
    public void dropTable(ObjectPath path, boolean ignoreIfNotExists) throws TableNotExistException {
        if (isInKudu(path)) {
            KuduConnection.briefly(cluster, kudu -> kudu.client().deleteTable(path.getObjectName()));
        } else {
            super.dropTable(path, ignoreIfNotExists);
        }
    }

    @Override
    public void renameTable(ObjectPath path, String name, boolean ignoreIfNotExists)
            throws TableNotExistException, TableAlreadyExistException {
        ObjectPath renamed = new ObjectPath(path.getDatabaseName(), name);
        if (tableExists(path) && tableExists(renamed)) {
            throw new TableAlreadyExistException(getName(), renamed);
        }
        if (isInKudu(path)) {
            alter(path, new AlterTableOptions().renameTable(name));
        } else {
            super.renameTable(path, name, ignoreIfNotExists);
        }
    }

    @Override
    public void alterTable(
            ObjectPath path, CatalogBaseTable table, List<TableChange> changes, boolean ignoreIfNotExists)
            throws TableNotExistException {
        if (isInKudu(path)) {
            alter(path, TableAlteration.of(path.getObjectName(), changes));
        } else {
            super.alterTable(path, table, ignoreIfNotExists);
        }
    }

    /**
     * Refuses to alter a Kudu table without a list of changes. The new definition alone cannot distinguish a renamed
     * column from a dropped and an added one.
     */
    @Override
    public void alterTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfNotExists)
            throws TableNotExistException {
        if (isInKudu(path)) {
            throw TableAlteration.unsupported(path.getObjectName());
        }
        super.alterTable(path, table, ignoreIfNotExists);
    }

    @Override
    public void createDatabase(String name, CatalogDatabase database, boolean ignoreIfExists) {
        throw new CatalogException("Kudu has no databases; use " + getDefaultDatabase());
    }

    /**
     * Returns false. Flink 1.20 calls this, and would otherwise treat a table without a connector option as a managed
     * table.
     */
    @SuppressWarnings("unused")
    public boolean supportsManagedTable() {
        return false;
    }

    private void alter(ObjectPath path, AlterTableOptions alteration) {
        KuduConnection.briefly(cluster, kudu -> kudu.client().alterTable(path.getObjectName(), alteration));
    }

    private boolean isInKudu(ObjectPath path) {
        return databaseExists(path.getDatabaseName())
                && KuduConnection.briefly(cluster, kudu -> kudu.client().tableExists(path.getObjectName()));
    }
}
