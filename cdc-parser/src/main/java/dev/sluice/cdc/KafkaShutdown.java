package dev.sluice.cdc;

/**
 * Lets a Kafka source close its sockets on the JobManager. Flink closes a job's class loader while the source's enumerator is still
 * closing, and Kafka's client then cannot load the one class that it needs only for that, so each job would leave two sockets open.
 */
final class KafkaShutdown {
    private KafkaShutdown() {}

    /** Call it from a class that travels inside the source, since the JobManager initializes those. */
    static void prepare() {
        try {
            Class.forName(
                    "org.apache.kafka.common.network.Selector$CloseMode", true, KafkaShutdown.class.getClassLoader());
        } catch (ClassNotFoundException noKafka) {
            // The source is not Kafka's.
        }
    }
}
