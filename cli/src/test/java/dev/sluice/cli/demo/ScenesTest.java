package dev.sluice.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Each scene throws unless its job gives the expected result. */
@ExtendWith(Servers.class)
class ScenesTest {
    private final Stage stage;

    ScenesTest(TestKudu kudu, TestKafka kafka) {
        stage = new Stage(new LocalServers(kudu, kafka));
    }

    @Test
    void enrich() throws Exception {
        new EnrichScene(stage).play();
        assertThat(stage.metrics().sum("misses")).isEqualTo(1);
    }

    @Test
    void route() throws Exception {
        RouteScene.play(stage);
        assertThat(stage.metrics().sum("records")).isEqualTo(30_000);
    }

    @Test
    void wordCount() throws Exception {
        WordCountScene.play(stage);
        assertThat(stage.metrics().sum("records")).isGreaterThanOrEqualTo(7);
    }
}
