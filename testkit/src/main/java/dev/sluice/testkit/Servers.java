package dev.sluice.testkit;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.annotation.PublicEvolving;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives tests real servers. With {@code @ExtendWith(Servers.class)}, a {@link TestKudu} or {@link TestKafka} parameter
 * of a test, constructor or set-up method gets a server that all tests of the run share, started when first asked for. A
 * server that cannot start fails the test.
 */
@PublicEvolving
public final class Servers implements ParameterResolver {
    private static final Map<Class<?>, Supplier<AutoCloseable>> STARTERS =
            Map.of(TestKudu.class, TestKudu::namedOrStarted, TestKafka.class, TestKafka::namedOrStarted);

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return STARTERS.containsKey(parameter.getParameter().getType());
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        // getOrComputeIfAbsent is used because JUnit 5 lacks its successor, computeIfAbsent.
        return requireNonNull(context.getRoot()
                .getStore(ExtensionContext.Namespace.create(Servers.class))
                .getOrComputeIfAbsent(
                        parameter.getParameter().getType(),
                        type -> requireNonNull(STARTERS.get(type)).get()));
    }
}
