import com.google.common.base.Throwables;
import dev.sluice.cdc.CdcParser;
import dev.sluice.dimension.KuduDimension;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.router.KafkaRouter;
import dev.sluice.sink.KuduSink;
import dev.sluice.sql.KuduTableFactory;

/** Makes a user's first call to a module, which reaches no server, and prints how that ended. */
public final class EntryPoint {
    private static final String ADDRESS = "127.0.0.1:1";

    private EntryPoint() {}

    public static void main(String[] arguments) {
        try {
            switch (arguments[0]) {
                case "cdc-parser" -> CdcParser.delimited("|");
                case "kudu-sink" -> KuduSink.forChanges(KuduCluster.at(ADDRESS));
                case "kudu-dimension-cache" -> KuduDimension.of(KuduCluster.at(ADDRESS), "users");
                case "kafka-router-sink" -> KafkaRouter.forStrings(ADDRESS);
                case "kudu-sql" -> {
                    new KuduTableFactory().optionalOptions();
                    KuduCluster.at(ADDRESS);
                }
                default -> throw new IllegalArgumentException("There is no entry point for " + arguments[0]);
            }
            System.out.println("works");
        } catch (RuntimeException | LinkageError e) {
            String cause = Throwables.getRootCause(e).toString();
            System.out.println(cause.contains("cannot work together") ? "refused" : cause);
        }
    }
}
