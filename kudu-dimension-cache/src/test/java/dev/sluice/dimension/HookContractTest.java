package dev.sluice.dimension;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.BadInputException;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.DeadLetterFolder;
import dev.sluice.core.HookContext;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import java.io.IOException;
import java.time.LocalDateTime;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag(LocalFlink.EVERY_FLINK)
class HookContractTest extends DimensionTestBase {
    private static final Queue<String> EVENTS = new ConcurrentLinkedQueue<>();
    private static final long BAD_KEY = 13;
    private static final long OUTAGE = 99;

    enum Name {
        ADA
    }

    record User(Name name, LocalDateTime updated) {}

    private static final class Picky extends DimensionJoin<Long, User, String> {
        @Override
        protected void onOpen(HookContext context) {
            EVENTS.add("open");
        }

        @Override
        protected void onMatch(Long id, User user, Collector<String> out) {
            out.collect(id + "=" + user.name());
        }

        @Override
        protected void onMiss(Long id, Collector<String> out) throws IOException {
            if (id == OUTAGE) {
                throw new IOException("the registry is down");
            }
            throw new BadInputException("no such user");
        }

        @Override
        protected void onClose() {
            EVENTS.add("close");
        }
    }

    private static Long keyOf(Long id) {
        if (id == BAD_KEY) {
            throw new BadInputException("an unlucky key");
        }
        return id;
    }

    @ParameterizedTest
    @EnumSource
    void aJoinIsOpenedAndClosedAndOnlyBadInputIsALetter(Placement placement) throws Exception {
        EVENTS.clear();
        write(user(1, "ADA"), user(2, "Unheard of"));
        DeadLetterFolder letters = DeadLetterFolder.at(folder.toString());
        KuduDimension users = KuduDimension.of(cluster, table.table())
                .configure(Configuration.fromMap(
                        Map.of("dimension.placement", placement.name(), "dead-letters.folder", folder.toString())))
                .build();
        StreamExecutionEnvironment env = environment(1);
        output.from(users.as(User.class).join(ids(env), HookContractTest::keyOf, new Picky()));
        job = env.executeAsync();

        input.add(2L, 3L, BAD_KEY, 1L);
        assertThat(awaitOutput(1)).containsExactly("1=ADA");
        Await.until("the letters are durable", () -> letters.read().size() == 3);
        input.add(OUTAGE);
        assertJobFails("the registry is down");

        assertThat(letters.read()).map(DeadLetter::inputText).containsExactlyInAnyOrder("2", "3", "13");
        assertThat(EVENTS).containsExactly("open", "close");
    }

    public static class Visit {
        public long user = 7;
        public byte[] token = {1, 2};
    }

    @Test
    void theLetterOfAPojoHoldsItsFields() throws Exception {
        DeadLetterFolder letters = DeadLetterFolder.at(folder.toString());
        StreamExecutionEnvironment env = environment(1);
        output.from(dimension(Placement.SHARED)
                .deadLetters(letters)
                .build()
                .<Visit, String>leftJoin(env.fromData(new Visit()), visit -> visit.user, (visit, user) -> {
                    throw new BadInputException("no such user");
                })
                .returns(Types.STRING));
        env.execute();

        assertThat(letters.read()).map(DeadLetter::inputText).containsExactly("{\"user\":\"7\",\"token\":\"AQI=\"}");
    }

    @Test
    void optionsChooseAnIncrementalRefresh() throws Exception {
        write(user(1, "old"));
        start(
                KuduDimension.of(cluster, table.table())
                        .configure(Configuration.fromMap(
                                Map.of("dimension.refresh-interval", "100 ms", "dimension.incremental", "true"))),
                1);
        awaitJoins("1=old");
        write(user(1, "new"));
        awaitJoins("1=new");

        assertThat(metrics.sum("fullLoads")).isOne();
    }
}
