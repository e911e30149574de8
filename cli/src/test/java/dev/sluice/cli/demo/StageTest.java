package dev.sluice.cli.demo;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class StageTest {
    @Test
    void anyDifferenceFailsTheDemo() {
        assertThatThrownBy(() -> Stage.compare("rows", List.of(1, 2, 2), List.of(1, 2, 3)))
                .hasMessageContaining("1 lacking such as [3], 1 unexpected such as [2]");
    }
}
