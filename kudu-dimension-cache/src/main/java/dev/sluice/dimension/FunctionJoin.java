package dev.sluice.dimension;

import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.util.FunctionUtils;
import org.apache.flink.util.Collector;

/** Adapts Flink's own join function, rich or not. */
final class FunctionJoin<E, D, O> extends DimensionJoin<E, D, O> {
    private static final long serialVersionUID = 1L;

    private final JoinFunction<E, D, O> function;
    private final boolean joinsMissesToNull;

    FunctionJoin(JoinFunction<E, D, O> function, boolean joinsMissesToNull) {
        this.function = function;
        this.joinsMissesToNull = joinsMissesToNull;
    }

    @Override
    public void open(OpenContext context) throws Exception {
        FunctionUtils.setFunctionRuntimeContext(function, getRuntimeContext());
        FunctionUtils.openFunction(function, context);
    }

    @Override
    protected void onMatch(E event, D row, Collector<O> out) throws Exception {
        out.collect(function.join(event, row));
    }

    @Override
    protected void onMiss(E event, Collector<O> out) throws Exception {
        if (joinsMissesToNull) {
            out.collect(function.join(event, null));
        }
    }

    @Override
    public void close() throws Exception {
        FunctionUtils.closeFunction(function);
    }
}
