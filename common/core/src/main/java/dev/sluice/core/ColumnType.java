package dev.sluice.core;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import org.apache.flink.annotation.PublicEvolving;

/** The types that a cell can have: Kudu's, with the Java class that {@link PackedRow#get(int)} returns for each. */
@PublicEvolving
public enum ColumnType {
    BOOL(Boolean.class),
    INT8(Byte.class),
    INT16(Short.class),
    INT32(Integer.class),
    INT64(Long.class),
    FLOAT(Float.class),
    DOUBLE(Double.class),
    DECIMAL(BigDecimal.class),
    STRING(String.class),
    VARCHAR(String.class),
    BINARY(byte[].class),
    DATE(LocalDate.class),
    /** An instant, in microseconds since 1970 UTC. */
    TIMESTAMP(Instant.class);

    private final Class<?> javaClass;

    ColumnType(Class<?> javaClass) {
        this.javaClass = javaClass;
    }

    public Class<?> javaClass() {
        return javaClass;
    }

    public boolean isInteger() {
        return this == INT8 || this == INT16 || this == INT32 || this == INT64;
    }

    public boolean isText() {
        return this == STRING || this == VARCHAR;
    }

    public boolean isVariableLength() {
        return isText() || this == BINARY;
    }
}
