package dev.sluice.dimension;

class PartitionedContractTest extends ContractTest {
    PartitionedContractTest() {
        super(Placement.PARTITIONED);
    }
}
