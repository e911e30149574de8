package dev.sluice.cli.demo;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** {@code sluice demo}. */
@Command(
        name = "demo",
        description = "Starts local servers, runs the jobs on generated data, checks the results and stops everything.")
public final class Demo implements Callable<Integer> {
    @Override
    public Integer call() throws Exception {
        try (LocalServers servers = LocalServers.start()) {
            CdcScene.play(new Stage(servers));
            new EnrichScene(new Stage(servers)).play();
            RouteScene.play(new Stage(servers));
            WordCountScene.play(new Stage(servers));
        }
        return 0;
    }
}
