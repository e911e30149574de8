package dev.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testkit.Await;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A local SQL run that is stopped and started again gives what one unbroken run would. */
@Tag("slow")
class SqlRunTest extends RunTestBase {
    private static final String ORDERS = """
            CREATE TABLE orders (amount STRING) WITH ('connector' = 'kafka', 'topic' = '${var.name}', 'format' = 'raw', %s
              'properties.bootstrap.servers' = '${kafka.servers}', 'properties.group.id' = '${var.name}',
              'properties.auto.offset.reset' = 'earliest', 'properties.isolation.level' = 'read_committed');
            CREATE TABLE totals (id BIGINT PRIMARY KEY NOT ENFORCED, price DECIMAL(9, 2)) WITH (
              'connector' = 'kudu', 'kudu.master' = '${kudu.masters}', 'table-name' = '${var.name}');
            """;
    private static final String SUM =
            "INSERT INTO totals SELECT 1, CAST(SUM(CAST(amount AS DECIMAL(9, 2))) AS DECIMAL(9, 2)) FROM orders;";

    @BeforeEach
    void sendTheFirstOrders() throws Exception {
        createTable(name);
        createTopic(name, 1, Map.of());
        kafka.send(name, "10", "25");
    }

    private String[] command(String script) throws Exception {
        Path file = Files.writeString(folder.resolve("script.sql"), script);
        return new String[] {
            "run",
            "sql",
            "--script=" + file,
            "--var.name=" + name,
            "--kafka.servers=" + kafka.servers(),
            "--kudu.masters=" + kudu.masters(),
            "--job.state-folder=" + folder.resolve("state"),
            "--job.parallelism=1",
            "--job.checkpoint-interval=200 ms"
        };
    }

    private List<Object> totals() {
        return kudu.rows(name).stream().<Object>map(row -> row.get(2)).toList();
    }

    /** Returns the exit status after a signal, which is sent once the condition holds. */
    private int stopWhen(String[] command, Callable<Boolean> condition) throws Exception {
        Path output = folder.resolve("output");
        Process run = start(output, command);
        try {
            Await.until("the script has done its work", Duration.ofMinutes(3), () -> {
                assertThat(run.isAlive()).as(Files.readString(output)).isTrue();
                return condition.call();
            });
            run.destroy();
            return run.waitFor();
        } finally {
            run.destroyForcibly();
        }
    }

    @Test
    void aSumGoesOnWhereItStoppedAndEarlierStatementsAreNotRepeated() throws Exception {
        String script = ORDERS.formatted("") + "INSERT INTO totals VALUES (1, 0);\n" + SUM;
        String[] command = command(script);
        List<BigDecimal> first = List.of(new BigDecimal("35.00"));
        int status = stopWhen(command, () -> totals().equals(first) && kafka.committed(name) == 2);
        kafka.send(name, "1");

        stopWhen(command, () -> {
            assertThat(totals()).doesNotContain(new BigDecimal("0.00"));
            return !totals().equals(first);
        });

        assertThat(totals()).containsExactly(new BigDecimal("36.00"));
        assertThat(status).isZero();
        assertThat(run(command(script.replace("SUM", "MAX")))).isEqualTo(2);
        assertThat(err.toString()).contains("cannot resume", "delete");
    }

    @Test
    void aTableThatTheScriptHasRecreatedInKuduIsNotDroppedAgain() throws Exception {
        String[] command = command(ORDERS.formatted("") + """
CREATE CATALOG k WITH ('type' = 'kudu', 'kudu.master' = '${kudu.masters}', 'default-database' = 'db');
DROP TABLE k.db.%1$s;
CREATE TABLE k.db.%1$s (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING);
INSERT INTO k.db.%1$s SELECT CAST(amount AS BIGINT), amount FROM orders;
""".formatted(name));

        stopWhen(command, () -> kafka.committed(name) == 2);
        kafka.send(name, "1");
        stopWhen(command, () -> kafka.committed(name) == 3);

        assertThat(rows(name)).containsExactly("1 1", "10 10", "25 25");
    }

    @Test
    void aStatementOnABoundedTopicStartsAgainAndEnds() throws Exception {
        String[] command = command(ORDERS.formatted("'scan.bounded.mode' = 'latest-offset',") + SUM);
        // The open transaction keeps the first run from ending.
        kafka.whileUncommitted(new ProducerRecord<>(name, "1"), () -> {
            assertThat(stopWhen(command, () -> totals().contains(new BigDecimal("35.00"))))
                    .isEqualTo(130);
        });

        assertThat(run(command)).as(err::toString).isZero();

        assertThat(totals()).containsExactly(new BigDecimal("36.00"));
        assertThat(kafka.committed(name)).isPositive();
    }
}
