package dev.sluice.router;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.BadInputException;
import dev.sluice.core.DeadLetterFolder;
import dev.sluice.core.HookContext;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag(LocalFlink.EVERY_FLINK)
class HookContractTest extends RouterTestBase {
    private static final Queue<String> EVENTS = new ConcurrentLinkedQueue<>();

    private static final class Picky extends TopicRouter<String> {
        private final String topic;

        Picky(String topic) {
            this.topic = topic;
        }

        @Override
        protected void onOpen(HookContext context) {
            EVENTS.add("open " + context.subtask());
        }

        @Override
        protected List<String> topicsOf(String record) throws IOException {
            if (record.equals("bad")) {
                throw new BadInputException("a bad record");
            }
            if (record.equals("outage")) {
                throw new IOException("the registry is down");
            }
            return List.of(topic);
        }

        @Override
        protected void onClose() {
            EVENTS.add("close");
        }
    }

    private void route(boolean bareSink, String... records) throws Exception {
        EVENTS.clear();
        KafkaRouter<String> router = router().router(new Picky(main))
                .configure(
                        Configuration.fromMap(Map.of("kafka.servers", kafka.servers(), "dead-letters.topic", other)));
        if (bareSink) {
            send(router, records);
        } else {
            fanOut(router, records);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRouterIsOpenedAndClosedAndOnlyBadInputIsALetter(boolean bareSink) throws Exception {
        route(bareSink, "a", "bad", "c");
        Await.until("the router is closed", () -> EVENTS.contains("close"));
        assertThat(EVENTS).containsExactly("open 0", "close");

        assertThatThrownBy(() -> route(bareSink, "outage"))
                .hasStackTraceContaining("the registry is down. If the input itself is at fault");
        Await.until("the router is closed after a failure too", () -> EVENTS.contains("close"));
        assertThat(values(main)).containsExactly("a", "c");
        assertThat(values(other)).containsExactly("bad");
    }

    @Test
    void aRestartClosesTheRouterOfTheAttemptBefore() {
        EVENTS.clear();
        StreamExecutionEnvironment env = LocalFlink.environment(1, LocalFlink.restartOnce());
        env.fromData("outage").sinkTo(router().router(new Picky(main)).build());

        assertThatThrownBy(env::execute).hasStackTraceContaining("the registry is down");
        Await.until("both are closed", () -> EVENTS.size() == 4);
        assertThat(EVENTS).containsExactly("open 0", "close", "open 0", "close");
    }

    @Test
    void aDestinationThatWouldLoseKeysAndHeadersIsRefused(@TempDir Path folder) {
        assertThatThrownBy(() -> router().deadLetters(DeadLetterFolder.at(folder.toString())))
                .hasMessageContaining("give it DeadLetterTopic.at");
    }

    @Test
    void exactlyOnceFromOptionsIsCheckedAgainstTheJob() {
        KafkaRouter<String> router = router().topic(main)
                .configure(Configuration.fromMap(
                        Map.of("output.guarantee", "exactly-once", "output.transactional-id-prefix", "p")));

        assertThatThrownBy(router::build).hasMessageContaining("call sinkTo(stream)");
        assertThatThrownBy(() -> fanOut(router, "a")).hasMessageContaining("enable such checkpoints");
    }
}
