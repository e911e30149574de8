package dev.sluice.router;

import dev.sluice.core.Message;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** Gives a message's headers to Kafka's clients. */
final class MessageHeaders {
    private MessageHeaders() {}

    static Headers toKafka(Message message) {
        Headers headers = new RecordHeaders();
        message.headers().forEach(header -> headers.add(header.name(), header.value()));
        return headers;
    }
}
