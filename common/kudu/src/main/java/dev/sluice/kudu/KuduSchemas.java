package dev.sluice.kudu;

import dev.sluice.core.SchemaProvider;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.internal.KuduConnection;
import dev.sluice.kudu.internal.KuduTypes;

/**
 * Reads schemas from a cluster: with a brief connection for a single question, and through a session for a running job.
 */
record KuduSchemas(KuduCluster cluster) implements SchemaProvider {
    @Override
    public TableSchema schemaOf(String table) {
        return KuduConnection.briefly(cluster, kudu -> KuduTypes.schemaOf(kudu.open(table)));
    }

    @Override
    public Session openSession() {
        return new SchemaSession(cluster);
    }
}
