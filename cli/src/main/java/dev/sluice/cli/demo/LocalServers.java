package dev.sluice.cli.demo;

import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;

/** Kafka and Kudu for one command: the ones that the user named, or else local ones that end with the command. */
final class LocalServers implements AutoCloseable {
    private final TestKudu kudu;
    private final TestKafka kafka;
    private boolean closed;

    LocalServers(TestKudu kudu, TestKafka kafka) {
        this.kudu = kudu;
        this.kafka = kafka;
    }

    static LocalServers start() {
        System.err.println("Starting Kafka and Kudu (the first run downloads them) ...");
        TestKafka kafka = TestKafka.namedOrStarted();
        LocalServers servers;
        try {
            servers = new LocalServers(TestKudu.namedOrStarted(), kafka);
        } catch (RuntimeException e) {
            kafka.close();
            throw e;
        }
        // The servers would end anyway on Ctrl-C, but their data would stay.
        Runtime.getRuntime().addShutdownHook(new Thread(servers::close));
        return servers;
    }

    TestKudu kudu() {
        return kudu;
    }

    TestKafka kafka() {
        return kafka;
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            try (kafka) {
                kudu.close();
            }
        }
    }
}
