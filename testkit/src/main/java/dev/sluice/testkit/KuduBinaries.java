package dev.sluice.testkit;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Apache's Kudu build for x86_64 Linux, run natively there and under QEMU on arm64. */
final class KuduBinaries {
    private static final String VERSION = "1.18.1";

    private final Path home;
    private final @Nullable Path emulator;

    KuduBinaries(String system, String architecture) {
        checkState(
                system.equals("Linux") && Set.of("amd64", "aarch64").contains(architecture),
                "Apache publishes no Kudu server for %s on %s",
                system,
                architecture);
        emulator = architecture.equals("amd64") ? null : Downloads.cached("qemu-x86_64", KuduBinaries::fetchEmulator);
        home = Downloads.cached("kudu-" + VERSION, KuduBinaries::fetchKudu)
                .resolve("kudu-binary-" + VERSION + "-linux-x86_64");
    }

    /** Returns the start of a command line that runs one of Kudu's programs. */
    List<String> command(String program, List<String> environment) {
        return ImmutableList.<String>builder()
                .add("env")
                .addAll(environment)
                .addAll(command(program))
                .build();
    }

    private List<String> command(String program) {
        String libraries = "LD_LIBRARY_PATH=" + home.resolve("lib");
        String sasl = "SASL_PATH=" + home.resolve("lib/sasl2");
        String binary = home.resolve("bin").resolve(program).toString();
        return emulator == null
                ? List.of("env", libraries, sasl, binary)
                : List.of(
                        emulator.resolve("qemu").toString(),
                        "-L",
                        emulator.resolve("sysroot").toString(),
                        "-cpu",
                        "max",
                        "-E",
                        libraries,
                        "-E",
                        sasl,
                        binary);
    }

    private static void fetchKudu(Path folder) throws IOException {
        Downloads.maven(
                folder, "unpack-dependencies", List.of("org.apache.kudu:kudu-binary:" + VERSION + ":linux-x86_64"));
        Commands.run(folder, List.of("sh", "-c", "chmod +x kudu-binary-*/bin/*"));
    }

    private static void fetchEmulator(Path folder) throws IOException {
        Downloads.debian(folder, "emulators", "arm64", "qemu-user-static");
        Files.copy(
                folder.resolve("emulators/usr/bin/qemu-x86_64-static"),
                folder.resolve("qemu"),
                StandardCopyOption.COPY_ATTRIBUTES);
        Commands.delete(folder.resolve("emulators"));
        Downloads.debian(
                folder,
                "sysroot",
                "amd64",
                "libc6",
                "libstdc++6",
                "libgcc-s1",
                "libcom-err2",
                "libcrypt1",
                "libkeyutils1",
                "libselinux1",
                "libdb5.3");
        // Debian's link to the loader is absolute, so it would point outside the sysroot.
        Path loader = folder.resolve("sysroot/lib64/ld-linux-x86-64.so.2");
        Files.deleteIfExists(loader);
        Files.createSymbolicLink(loader, Path.of("../lib/x86_64-linux-gnu/ld-linux-x86-64.so.2"));
    }
}
