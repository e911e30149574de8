package dev.sluice.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kudu.client.KuduException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServersTest {
    /** Starts both servers, prints their process ids, and waits to be killed. */
    static final class Owner {
        private Owner() {}

        public static void main(String[] args) throws IOException {
            try (TestKudu kudu = TestKudu.start(1);
                    TestKafka kafka = TestKafka.start()) {
                kudu.tabletServers().get(0).pause();
                System.out.println("pids " + kudu.master().pid() + " "
                        + kudu.tabletServers().get(0).pid() + " "
                        + kafka.broker().pid());
                System.out.println(System.in.read());
            }
        }
    }

    @Test
    void noServerOutlivesAKilledJvm(@TempDir Path data) throws IOException {
        Process owner = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Djava.io.tmpdir=" + data,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Owner.class.getName())
                .redirectErrorStream(true)
                .start();
        List<String> pids;
        try {
            List<String> output = new ArrayList<>();
            String line = owner.inputReader(UTF_8)
                    .lines()
                    .peek(output::add)
                    .filter(text -> text.startsWith("pids "))
                    .findFirst()
                    .orElseThrow(() -> new AssertionError(String.join("\n", output)));
            pids = Splitter.on(' ').splitToList(line).subList(1, 4);
            assertThat(pids).allMatch(ServersTest::runs);
        } finally {
            // Through the handle, so that the owner's input stays open and it cannot close the servers itself.
            owner.toHandle().destroyForcibly();
        }
        Await.until(
                "the servers are gone",
                Duration.ofSeconds(10),
                () -> pids.stream().noneMatch(ServersTest::runs));
    }

    /** A dead process that nobody has reaped yet still has an id, but no program. */
    private static boolean runs(String pid) {
        return ProcessHandle.of(Long.parseLong(pid))
                .flatMap(process -> process.info().command())
                .isPresent();
    }

    @Test
    void aPlatformWithoutKuduIsToldTheSetting() {
        assertThatThrownBy(() ->
                        TestKudu.start(new TestKudu.Plan("Mac OS X", "aarch64", 1, List.of(), List.of(), List.of())))
                .hasMessageContainingAll("Mac OS X", "SLUICE_KUDU_MASTERS=");
    }

    @Test
    void aNamedClusterIsUsedAndLeftRunningAndAsksNoCloudWhereItIs() throws KuduException {
        try (TestKudu started = TestKudu.start(1)) {
            assertThat(started.master().log() + started.tabletServers().get(0).log())
                    .doesNotContainPattern("unable to detect cloud type|running on \\w+ node");
            String before = System.setProperty(TestKudu.MASTERS_SETTING, started.masters());
            try (TestKudu named = TestKudu.namedOrStarted()) {
                assertThat(named.masters()).isEqualTo(started.masters());
                assertThatThrownBy(named::master).hasMessageContaining("was not started here");
            } finally {
                System.setProperty(TestKudu.MASTERS_SETTING, Strings.nullToEmpty(before));
            }
            assertThat(started.client().listTabletServers().getTabletServersCount())
                    .isEqualTo(1);
        }
    }
}
