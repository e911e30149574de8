package dev.sluice.examples.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.internal.Parsers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsTest {
    private static final List<Setting<?>> KNOWN = Stream.of(
                    "a.default", "a.file", "a.system", "a.from-env", "a.flag", "client.*")
            .<Setting<?>>map(key -> Setting.of(key, "default", "A setting."))
            .toList();

    @TempDir
    Path folder;

    private Path file(String text) throws IOException {
        return Files.writeString(folder.resolve("job.properties"), text);
    }

    @Test
    void eachSourceOverridesTheOnesBefore() throws IOException {
        Properties system = new Properties();
        system.putAll(
                Map.of("a.system", "system", "a.from-env", "system", "a.flag", "system", "user.name", "unrelated"));
        Settings settings = Settings.load(
                KNOWN,
                file("a.file=file\na.system=file\na.from-env=file\na.flag=file\nclient.x-y=file"),
                system,
                Map.of(
                        "SLUICE_A_FROM_ENV",
                        "env",
                        "SLUICE_A_FLAG",
                        "env",
                        "SLUICE_CLIENT_X_Y",
                        "env",
                        "SLUICE_CLIENT_P_Q",
                        "env"),
                List.of("--a.flag=flag=1"));
        assertThat(KNOWN.subList(0, 5))
                .<Object>map(settings::get)
                .containsExactly("default", "file", "system", "env", "flag=1");
        assertThat(settings.family(KNOWN.get(5))).isEqualTo(Map.of("x-y", "env", "p.q", "env"));
    }

    @Test
    void aFileIsReadAsPeopleSaveIt() throws IOException {
        Settings settings = Settings.load(
                KNOWN,
                file(
                        "\uFEFFa.default = 螺丝  \r\na.file=\\N\r\na.system=\\\\N\r\na.from-env=\\t\r\na.flag=^\\d+\\.x\r\n"),
                new Properties(),
                Map.of(),
                List.of());
        assertThat(KNOWN.subList(0, 5))
                .<Object>map(settings::get)
                .containsExactly("螺丝", "\\N", "\\N", "\t", "^\\d+\\.x");
    }

    @Test
    void mistakesNameTheSetting() {
        assertThatThrownBy(() -> Settings.of(KNOWN, "a.sytsem=1")).hasMessageContaining("did you mean 'a.system'");
        assertThatThrownBy(
                        () -> Settings.of(KNOWN, "a.file=10").get(KNOWN.get(1).as(Parsers::duration)))
                .hasMessageContainingAll("a.file=10", "add a unit");
        assertThatThrownBy(() -> Settings.of(KNOWN).get(Setting.of("needed", "Why.")))
                .hasMessageContaining("--needed=");
    }
}
