package dev.sluice.router;

import java.io.Serializable;

/** A topic, and the number of the serializer that writes to it. */
record Route(String topic, int serializer) implements Serializable {
    static final int DEFAULT_SERIALIZER = 0;
}
