package dev.sluice.dimension;

class BroadcastContractTest extends ContractTest {
    BroadcastContractTest() {
        super(Placement.BROADCAST);
    }
}
