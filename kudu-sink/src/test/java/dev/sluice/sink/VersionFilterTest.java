package dev.sluice.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.Change;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import org.junit.jupiter.api.Test;

class VersionFilterTest {
    /** Savepoints hold this text, so it may never change. */
    @Test
    void theStateKeyIsTheSameForAnyLayout() {
        Change one = Change.delete(
                PackedRow.of(TableSchema.parse("t", "b:string:key,a:int64:key,m:decimal(9,2):key"), "x|y", 7, 1.5));
        Change other = Change.upsert(PackedRow.of(
                TableSchema.parse("t", "m:decimal(20,4):key,a:int8:key,v:bool,b:string:key"), 1.5, 7, true, "x|y"));
        assertThat(VersionFilter.keyOf(one))
                .isEqualTo(VersionFilter.keyOf(other))
                .isEqualTo("t|1:7|3:x|y|3:1.5");
    }
}
