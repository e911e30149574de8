package dev.sluice.dimension;

import org.junit.jupiter.api.Tag;

@Tag("slow")
class BroadcastContractTest extends ContractTest {
    BroadcastContractTest() {
        super(Placement.BROADCAST);
    }
}
