package dev.sluice.cli.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;

/** Kafka holds this name, so a change to it would make a job repeat its work. */
class ConsumerGroupTest {
    @Test
    void theDefaultGroup() throws IOException {
        Job job = new RouteProgram();
        Settings settings = Settings.load(job.settings(), null, new Properties(), Map.of(), List.of());

        assertThat(ConsumerGroup.of(job, settings)).isEqualTo("sluice-route-default_topic-99196c21");
    }
}
