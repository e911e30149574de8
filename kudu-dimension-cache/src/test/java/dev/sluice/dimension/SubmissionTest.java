package dev.sluice.dimension;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.kudu.KuduFilter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A mistake that would fail every restart is refused while the job is built. */
class SubmissionTest extends DimensionTestBase {
    record Misspelt(long id, String nmae) {}

    @ParameterizedTest
    @EnumSource(Placement.class)
    void aWrongTableColumnFilterOrFieldIsRefused(Placement placement) {
        assertThatThrownBy(KuduDimension.of(cluster, table.table() + "s").placement(placement)::build)
                .hasMessageContaining("has no table");
        assertThatThrownBy(dimension(placement).columns("nmae")::build).hasMessageContaining("has no column 'nmae'");
        assertThatThrownBy(dimension(placement).keyedBy("taem")::build).hasMessageContaining("has no column 'taem'");
        assertThatThrownBy(dimension(placement).where(KuduFilter.equalTo("team", "red"))::build)
                .hasMessageContaining("does not fit table");
        assertThatThrownBy(dimension(placement).incrementalByUpdateTime("name", QUICKLY)::build)
                .hasMessageContaining("cannot be the update time");
        assertThatThrownBy(() -> dimension(placement).build().as(Misspelt.class))
                .hasMessageContaining("has no column 'nmae'");
    }
}
