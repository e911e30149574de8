package dev.sluice.dimension;

import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;

/** Everything that one join's operator is shipped with. */
record JoinPlan<E, D, O>(
        Definition definition,
        Class<D> rowType,
        TypeInformation<E> eventType,
        KeySelector<E, ?> key,
        DimensionJoin<E, D, O> join,
        OnMiss<E> onMiss)
        implements Serializable {}
