package dev.sluice.soak;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import dev.sluice.testkit.ServerProcess;
import dev.sluice.testkit.TestFlink;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code sluice soak}. */
@Command(
        name = "sluice soak",
        description =
                "Runs three jobs on a real Flink cluster while it kills, pauses and restarts servers, alters tables and sends bad lines. Then it compares everything with a model.")
public final class Soak implements Callable<Integer> {
    private static final Duration TICK = Duration.ofMillis(250);
    private static final Duration FAULT_EVERY = Duration.ofSeconds(36);
    private static final Duration CATCH_UP = Duration.ofMinutes(6);

    enum Part {
        SINK
    }

    @Option(
            names = "--only",
            paramLabel = "sink",
            description = "Runs a storm on the Kudu sink alone, with a fault about every 5 s.")
    @Nullable
    Part only;

    @Option(names = "--minutes", description = "How long input and faults go on; the default is ${DEFAULT-VALUE}.")
    int minutes = 20;

    @Option(
            names = "--seed",
            description = "Decides the data and the order of the faults; the default is ${DEFAULT-VALUE}.")
    long seed = 1;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Soak())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        Verdict verdict = new Verdict();
        if (only == Part.SINK) {
            new Storm(seed).run(Storm.faultsIn(Duration.ofMinutes(minutes)), verdict);
        } else {
            soakJobs(verdict);
        }
        return verdict.conclude();
    }

    private void soakJobs(Verdict verdict) throws Exception {
        System.err.println("Starting Kafka, Kudu with three tablet servers, and Flink with two TaskManagers ...");
        try (TestKafka kafka = TestKafka.start();
                TestKudu kudu = TestKudu.start(3);
                TestFlink flink = TestFlink.start("taskmanager.numberOfTaskSlots=3")) {
            List<Workload> workloads = List.of(
                    new CdcWorkload(kafka, kudu, seed),
                    new EnrichWorkload(kafka, kudu, seed),
                    new RouteWorkload(kafka, seed));
            List<String> jobs = workloads.stream()
                    .map(workload -> flink.run(workload.submission(System.getProperty("sluice.jar"))))
                    .toList();
            Faults faults = faults(kafka, kudu, flink, workloads);
            // This TaskManager is never killed, so that a leak has time to show.
            HeapWatch heap = new HeapWatch(flink.taskManagers().get(1));

            feedUnderFaults(workloads, faults, heap);

            System.err.println("Waiting until the jobs have caught up ...");
            for (int i = 0; i < jobs.size(); i++) {
                String job = jobs.get(i);
                Workload workload = workloads.get(i);
                try {
                    workload.finish(
                            caughtUp -> flink.awaitWhileRunning(
                                    job, workload.job().get(0) + " has caught up", CATCH_UP, caughtUp),
                            verdict);
                } catch (IllegalStateException e) {
                    verdict.report(false, e.getMessage() + "; " + workload.progress() + "; " + keepLogs(flink, kudu));
                }
            }
            System.out.println("faults: " + faults.done().size() + " " + faults.done());
            heap.judge(verdict);
        }
    }

    private Faults faults(TestKafka kafka, TestKudu kudu, TestFlink flink, List<Workload> workloads) {
        Faults faults = new Faults(new Random(seed));
        Supplier<ServerProcess> anyTabletServer = () -> faults.any(kudu.tabletServers());
        faults.addOutagesOf("tablet server", anyTabletServer, anyTabletServer);
        faults.addOutagesOf("master", kudu::master, kudu::master);
        faults.addOutagesOf("broker", kafka::broker, kafka::broker);
        faults.addOutagesOf("TaskManager", () -> flink.taskManagers().get(0), () -> faults.any(flink.taskManagers()));
        faults.add("alter tables", () -> {
            for (Workload workload : workloads) {
                for (String table : workload.tables()) {
                    Faults.alter(kudu, table);
                }
            }
        });
        return faults;
    }

    private static String keepLogs(TestFlink flink, TestKudu kudu) throws IOException {
        Path folder = Files.createTempDirectory("sluice-soak-");
        for (ServerProcess server : Iterables.concat(
                List.of(flink.jobManager(), kudu.master()), flink.taskManagers(), kudu.tabletServers())) {
            Files.writeString(folder.resolve("server-" + server.port() + ".log"), server.log());
        }
        return "the servers' logs are in " + folder;
    }

    private void feedUnderFaults(List<Workload> workloads, Faults faults, HeapWatch heap) throws Exception {
        Stopwatch elapsed = Stopwatch.createStarted();
        Duration length = Duration.ofMinutes(minutes);
        FutureTask<Boolean> feeding = new FutureTask<>(() -> {
            while (elapsed.elapsed().compareTo(length) < 0) {
                workloads.forEach(Workload::tick);
                Thread.sleep(TICK.toMillis());
            }
            return true;
        });
        new Thread(feeding, "feed").start();
        for (Duration due = FAULT_EVERY; due.compareTo(length) < 0 && !feeding.isDone(); due = due.plus(FAULT_EVERY)) {
            Thread.sleep(Math.max(0, due.minus(elapsed.elapsed()).toMillis()));
            long mebibytes = heap.sample();
            System.err.printf(
                    "%4d s  heap %3d MiB  %s%n", elapsed.elapsed().toSeconds(), mebibytes, faults.injectNext());
        }
        feeding.get();
    }
}
