package dev.sluice.soak;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class StormTest {
    @Test
    void theSinkSurvivesEachKindOfFault() throws Exception {
        Verdict verdict = new Verdict();
        new Storm(1).run(12, verdict);
        assertThat(verdict.failures()).isEmpty();
    }
}
