package dev.sluice.cli.demo;

import dev.sluice.cli.job.EnrichProgram;
import dev.sluice.core.TableSchema;
import dev.sluice.examples.Enrich;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.kudu.client.KuduException;
import org.jspecify.annotations.Nullable;

/** Shows {@link Enrich}, and a changed user appearing after a refresh. */
final class EnrichScene {
    private static final Instant START = Instant.parse("2024-03-01T10:00:00Z");

    private final Stage stage;
    private final String topic;
    private final TableSchema users;
    private final TableSchema results;
    private final List<List<Object>> expected = new ArrayList<>();

    EnrichScene(Stage stage) {
        this.stage = stage;
        KuduCluster kudu = KuduCluster.at(stage.servers().kudu().masters());
        topic = stage.servers().kafka().newTopic("events", 1);
        users = kudu.createIfAbsent(NewTable.of(
                TableSchema.parse(Names.unique("user_dim"), "user_id:string:key,user_name:string,user_level:string")));
        results = kudu.createIfAbsent(
                NewTable.of(
                        TableSchema.parse(
                                topic,
                                "user_id:string:key,event_time:timestamp:key,event_content:string,user_name:string,user_level:string")));
    }

    void play() throws Exception {
        Stage.heading("enrich: events joined to a Kudu table that refreshes every second");
        setUser("u1", "Ada", "silver");
        setUser("u2", "Lin", "gold");
        JobClient job = stage.start(
                new EnrichProgram(),
                topic,
                "kudu.masters=" + stage.servers().kudu().masters(),
                "kudu.table=" + results.table(),
                "enrich.table=" + users.table(),
                "enrich.refresh-interval=1 s");
        send("u1", "login", "Ada", "silver");
        send("u2", "search", "Lin", "gold");
        send("u9", "login", "unknown", "unknown");
        awaitResults(job);

        System.out.println("  Ada becomes gold in the dimension table, and then buys something.");
        setUser("u1", "Ada", "gold");
        // A load that is under way may have begun before the change, so this waits for two more. Both subtasks count
        // each load, which makes four.
        long loads = stage.metrics().sum("fullLoads");
        LocalFlink.awaitWhileRunning(
                job, "the dimension has refreshed", () -> stage.metrics().sum("fullLoads") >= loads + 4);
        send("u1", "buy", "Ada", "gold");
        awaitResults(job);
        LocalFlink.cancel(job);

        List<List<@Nullable Object>> rows =
                new ArrayList<>(stage.servers().kudu().rows(results.table()));
        rows.sort(Comparator.comparing(row -> String.valueOf(row.get(1))));
        Stage.show(results.names(), rows);
        Stage.compare("rows", rows, expected);
    }

    private void send(String user, String content, String expectedName, String expectedLevel) {
        Instant time = START.plusSeconds(expected.size());
        stage.servers().kafka().send(topic, user + "," + time + "," + content);
        expected.add(List.of(user, time, content, expectedName, expectedLevel));
    }

    private void awaitResults(JobClient job) {
        LocalFlink.awaitWhileRunning(
                job, "the events are joined", () -> stage.metrics().sum("numRecordsSend") >= expected.size());
    }

    private void setUser(String... cells) throws KuduException {
        stage.servers().kudu().upsert(users.table(), Stream.of(List.of(cells)));
    }
}
