package dev.sluice.dimension;

class SharedContractTest extends ContractTest {
    SharedContractTest() {
        super(Placement.SHARED);
    }
}
