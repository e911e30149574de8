package dev.sluice.cli.demo;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import picocli.CommandLine.Command;

/** {@code sluice up}. */
@Command(
        name = "up",
        description =
                "Keeps a local Kafka and Kudu running, with an items table and topic to try, and prints their addresses.")
public final class Up implements Callable<Integer> {
    private static final TableSchema ITEMS = TableSchema.parse("items", "id:int64:key,name:string,price:decimal(9,2)");

    private static final ImmutableSet<String> TOPICS = ImmutableSet.of("items", "dead-items");

    @Override
    public Integer call() throws Exception {
        try (LocalServers servers = LocalServers.start()) {
            KuduCluster.at(servers.kudu().masters()).createIfAbsent(NewTable.of(ITEMS));
            Admin kafka = servers.kafka().admin();
            for (String topic :
                    Sets.difference(TOPICS, kafka.listTopics().names().get())) {
                kafka.createTopics(List.of(new NewTopic(topic, Optional.empty(), Optional.empty())))
                        .all()
                        .get();
            }
            System.out.println("kafka.servers=" + servers.kafka().servers());
            System.out.println("kudu.masters=" + servers.kudu().masters());
            System.err.println("Ready, with the topics " + TOPICS + " and the table " + ITEMS
                    + ". Ctrl-C stops the servers and drops their data.");
            Thread.sleep(Long.MAX_VALUE);
        }
        return 0;
    }
}
