package dev.sluice.cdc;

import java.util.List;

/**
 * Lets a Kafka source close its sockets on the JobManager. Flink closes a job's class loader while the source's
 * enumerator is still closing, and Kafka's client then cannot load the classes that it needs only for that, so each job
 * would leave two sockets open.
 */
final class KafkaShutdown {
    /**
     * The classes to load early. The last two are needed to fail pending calls when a job ends just after it starts.
     */
    private static final List<String> NEEDED_TO_CLOSE =
            List.of("network.Selector$CloseMode", "requests.RequestUtils", "protocol.Errors");

    private KafkaShutdown() {}

    /**
     * Loads the classes that Kafka's client needs to close. Call it from the static initializer of a class that is
     * serialized inside the source, since the JobManager initializes those.
     */
    static void prepare() {
        try {
            for (String name : NEEDED_TO_CLOSE) {
                Class.forName("org.apache.kafka.common." + name, true, KafkaShutdown.class.getClassLoader());
            }
        } catch (ClassNotFoundException noKafka) {
            // The source is not Kafka's.
        }
    }
}
