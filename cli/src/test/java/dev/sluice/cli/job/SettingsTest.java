package dev.sluice.cli.job;

import static org.apache.flink.configuration.ConfigOptions.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsTest {
    private static final ConfigOption<Map<String, String>> CLIENT =
            key("client").mapType().noDefaultValue();
    private static final List<ConfigOption<?>> KNOWN = Stream.<ConfigOption<?>>concat(
                    Stream.of("a.default", "a.file", "a.system", "a.from-env", "a.flag")
                            .map(name -> key(name).stringType().defaultValue("default")),
                    Stream.of(CLIENT))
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
        assertThat(settings.family(CLIENT)).isEqualTo(Map.of("x-y", "env", "p.q", "env"));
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
        assertThatThrownBy(() -> Settings.of(KNOWN, "a.file=10")
                        .get(key("a.file").durationType().noDefaultValue()))
                .hasMessageContainingAll("a.file=10", "add a unit");
        assertThatThrownBy(() -> Settings.of(KNOWN).get(key("needed").intType().noDefaultValue()))
                .hasMessageContaining("--needed=");
    }
}
