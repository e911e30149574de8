package dev.sluice.soak;

import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kudu.client.KuduException;

/** Events of known and unknown users. Each makes a row of its own, so no later one can hide its loss. */
final class EnrichWorkload extends Workload {
    private static final int USERS = 5000;
    private static final Instant START = Instant.parse("2024-03-01T00:00:00Z");
    private static final Duration REFRESH = Duration.ofSeconds(10);

    private final TestKudu kudu;
    private final String users = Names.unique("users");
    private final List<List<Object>> expected = new ArrayList<>();
    private String level = "";

    EnrichWorkload(TestKafka kafka, TestKudu kudu, long seed) throws KuduException {
        super(kafka, "events", 2, seed);
        this.kudu = kudu;
        KuduCluster cluster = KuduCluster.at(kudu.masters());
        cluster.createIfAbsent(
                NewTable.of(TableSchema.parse(users, "user_id:string:key,user_name:string,user_level:string"))
                        .hashPartitions(2));
        cluster.createIfAbsent(
                NewTable.of(
                        TableSchema.parse(
                                topic,
                                "user_id:string:key,event_time:timestamp:key,event_content:string,user_name:string,user_level:string")));
        setEveryLevel("silver");
    }

    /** Checkpoints come before the flush interval ends, so rows depend on the flush that a checkpoint makes. */
    @Override
    List<String> job() {
        return List.of(
                "enrich",
                "--kudu.masters=" + kudu.masters(),
                "--kudu.table=" + topic,
                "--kudu.flush-interval=20 s",
                "--enrich.table=" + users,
                "--enrich.refresh-interval=" + REFRESH.toSeconds() + " s");
    }

    @Override
    List<String> tables() {
        return List.of(topic, users);
    }

    @Override
    void tick() {
        for (int i = 0; i < 25; i++) {
            int user = random.nextInt(USERS + USERS / 10);
            Instant time = START.plusMillis(expected.size());
            send(new ProducerRecord<>(topic, "u" + user + "," + time + ",view"));
            expected.add(List.of(
                    "u" + user,
                    time,
                    "view",
                    user < USERS ? "name " + user : "unknown",
                    user < USERS ? level : "unknown"));
        }
        maybeSendBad(mark -> "u1,yesterday," + mark);
    }

    /** Shows that the dimension still refreshes after all the faults. */
    @Override
    void sendLast() throws Exception {
        Await.until("the events so far are joined", Duration.ofMinutes(6), this::isConsumed);
        setEveryLevel("gold");
        Thread.sleep(REFRESH.multipliedBy(3).toMillis());
        tick();
    }

    @Override
    void compare(Verdict verdict, List<String> letters, List<String> badLines) {
        verdict.compare("enrich rows", rows(kudu, topic, expected.get(0).size()), expected);
        verdict.compare("enrich dead letters", Set.copyOf(letters), badLines);
    }

    private void setEveryLevel(String newLevel) throws KuduException {
        level = newLevel;
        kudu.upsert(users, IntStream.range(0, USERS).mapToObj(user -> List.of("u" + user, "name " + user, newLevel)));
    }
}
