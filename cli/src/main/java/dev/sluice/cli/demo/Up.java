package dev.sluice.cli.demo;

import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.NewTopic;
import picocli.CommandLine.Command;

/** {@code sluice up}. */
@Command(
        name = "up",
        description =
                "Keeps a local Kafka and Kudu running, with an items table and topic to try, and prints their addresses.")
public final class Up implements Callable<Integer> {
    private static final TableSchema ITEMS = TableSchema.parse("items", "id:int64:key,name:string,price:decimal(9,2)");

    @Override
    public Integer call() throws Exception {
        try (LocalServers servers = LocalServers.start()) {
            KuduCluster.at(servers.kudu().masters()).createIfAbsent(NewTable.of(ITEMS));
            if (!servers.kafka().admin().listTopics().names().get().contains(ITEMS.table())) {
                servers.kafka()
                        .admin()
                        .createTopics(List.of(new NewTopic(ITEMS.table(), Optional.empty(), Optional.empty())))
                        .all()
                        .get();
            }
            System.out.println("kafka.servers=" + servers.kafka().servers());
            System.out.println("kudu.masters=" + servers.kudu().masters());
            System.err.println("Ready, with the topic items and the table " + ITEMS
                    + ". Ctrl-C stops the servers and drops their data.");
            Thread.sleep(Long.MAX_VALUE);
        }
        return 0;
    }
}
