package dev.sluice.cli.job;

import dev.sluice.core.options.WrongSetting;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The main class of the shaded jar: {@code flink run sluice-examples.jar JOB [FILE.properties] [--key=value ...]}. */
public final class Submit {
    private Submit() {}

    public static void main(String[] arguments) throws Exception {
        Deque<String> rest = new ArrayDeque<>(List.of(arguments));
        String name = rest.poll();
        Program program = Program.all().stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new WrongSetting("Name a job first, one of "
                        + Program.all().stream().map(Program::name).toList()));
        Path file = rest.isEmpty() || rest.element().startsWith("--") ? null : Path.of(rest.remove());
        Settings settings =
                Settings.load(program.settings(), file, System.getProperties(), System.getenv(), List.copyOf(rest));
        Checkup.of(program, settings).orThrow();
        program.run(Program.onCluster(settings), settings);
    }
}
