package dev.sluice.bench;

import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.apache.flink.util.function.ThrowingConsumer;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice bench SUITE}. */
@Command(
        name = "sluice bench",
        description =
                "Runs Sluice and its peers in turn, checks their results, and prints medians, spreads and ratios.")
public final class Bench implements Callable<Integer> {
    enum Suite {
        SINK(SinkSuite::run),
        PARSER(ParserSuite::run),
        CACHE(CacheSuite::run),
        ROUTER(RouterSuite::run),
        SQL(SqlSuite::run),
        JOBS(JobsSuite::run);

        @SuppressWarnings("ImmutableEnumChecker")
        private final ThrowingConsumer<Session, Exception> body;

        Suite(ThrowingConsumer<Session, Exception> body) {
            this.body = body;
        }
    }

    @Parameters(paramLabel = "SUITE", description = "One of ${COMPLETION-CANDIDATES}.")
    Suite suite = Suite.SINK;

    @Option(names = "--seed", description = "Changes the data; the default is ${DEFAULT-VALUE}.")
    long seed = 1;

    @Option(names = "--runs", description = "How often each contender runs each case; the default is ${DEFAULT-VALUE}.")
    int runs = 3;

    @Option(
            names = "--only",
            paramLabel = "REGEX",
            description = "Runs only the trials in whose 'case/contender' this is found.")
    Pattern only = Pattern.compile("");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Bench())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        Session session = new Session(seed, runs, only);
        suite.body.accept(session);
        session.results.print();
        return 0;
    }
}
