package dev.sluice.dimension;

import org.junit.jupiter.api.Tag;

@Tag("slow")
class PartitionedContractTest extends ContractTest {
    PartitionedContractTest() {
        super(Placement.PARTITIONED);
    }
}
