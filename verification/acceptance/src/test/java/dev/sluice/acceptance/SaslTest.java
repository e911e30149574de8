package dev.sluice.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.cli.job.CdcToKuduProgram;
import dev.sluice.cli.job.Checkup;
import dev.sluice.cli.job.DeadLetters;
import dev.sluice.cli.job.Job;
import dev.sluice.cli.job.RouteProgram;
import dev.sluice.cli.job.Settings;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag(Project.SLOW)
@ExtendWith(Servers.class)
class SaslTest {
    private static final String PASSWORD = Names.unique("secret");
    private static TestKafka kafka;

    @BeforeAll
    static void start() {
        kafka = TestKafka.startWithSasl("sluice", PASSWORD);
    }

    @AfterAll
    static void stop() {
        kafka.close();
    }

    private static Settings settings(Job job, String password, String... own) {
        Stream<String> login = kafka.login().entrySet().stream()
                .map(setting -> "kafka.client." + setting.toString().replace(PASSWORD, password));
        return Settings.of(
                job.settings(),
                Stream.of(
                                login,
                                Stream.of("kafka.servers=" + kafka.servers(), "kafka.stop-at-end=true"),
                                Stream.of(own))
                        .flatMap(each -> each)
                        .toArray(String[]::new));
    }

    @Test
    void changesAndDeadLettersGetThrough(TestKudu kudu) throws Exception {
        String topic = kafka.newTopic("items", 1);
        KuduCluster.at(kudu.masters()).createIfAbsent(NewTable.of(TableSchema.parse(topic, "id:int32:key")));
        kafka.send(topic, "I|1", "I|x");
        Job job = new CdcToKuduProgram();
        Settings settings = settings(
                job,
                PASSWORD,
                "kafka.topic=" + topic,
                "kudu.masters=" + kudu.masters(),
                "kudu.table=" + topic,
                "dead-letters.topic=" + kafka.newTopic("letters", 1));

        Checkup.of(job, settings).orThrow();
        job.start(settings).getJobExecutionResult().get();

        assertThat(kudu.rows(topic)).containsExactly(List.of(1));
        assertThat(DeadLetters.read(settings)).map(DeadLetter::inputText).containsExactly("I|x");
    }

    @Test
    void routingIsExactlyOnce() throws Exception {
        String topic = kafka.newTopic("log", 1);
        String output = kafka.newTopic("out", 1);
        kafka.send(topic, "a line");
        Job job = new RouteProgram();

        job.start(settings(
                        job,
                        PASSWORD,
                        "kafka.topic=" + topic,
                        "route.otherwise=" + output,
                        "output.guarantee=exactly-once",
                        "output.transactional-id-prefix=" + topic))
                .getJobExecutionResult()
                .get();

        Await.until("the transaction is visible", () -> !kafka.read(output).isEmpty());
        assertThat(kafka.read(output)).map(ConsumerRecord::value).containsExactly("a line");
    }

    @Test
    void aWrongPasswordIsNamedButNotShown() {
        Job job = new RouteProgram();

        assertThatThrownBy(() -> Checkup.of(job, settings(job, "mistyped", "kafka.topic=any"))
                        .orThrow())
                .hasMessageContainingAll("refused the login", "kafka.client.*")
                .hasMessageNotContaining("mistyped");
    }
}
