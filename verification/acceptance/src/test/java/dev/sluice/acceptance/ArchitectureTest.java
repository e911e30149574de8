package dev.sluice.acceptance;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.properties.CanBeAnnotated.Predicates.annotatedWith;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the shape that {@code docs/architecture.md} shows. A module is known by its package below {@code dev.sluice}. */
class ArchitectureTest {
    private static final JavaClasses SLUICE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.sluice");

    /** The modules that are released, by package. */
    private static final Map<String, String> LIBRARIES = Map.of(
            "core", "sluice-core",
            "kudu", "sluice-kudu-common",
            "local", "sluice-local-flink",
            "testkit", "sluice-testkit",
            "cdc", "cdc-parser",
            "sink", "kudu-sink",
            "source", "kudu-source",
            "dimension", "kudu-dimension-cache",
            "router", "kafka-router-sink",
            "sql", "kudu-sql");

    private static String packagesOf(String module) {
        return "dev.sluice." + module + "..";
    }

    @ParameterizedTest
    @CsvSource({
        "versions, ''",
        "local, ''",
        "core, versions",
        "kudu, versions core",
        "testkit, versions core kudu local",
        "cdc, versions core",
        "router, versions core",
        "sink, versions core kudu",
        "source, versions core kudu",
        "dimension, versions core kudu",
        "sql, versions core kudu cdc sink source dimension",
        "examples, core kudu cdc sink source dimension router",
        "cli, core kudu local testkit cdc sink source dimension router sql examples"
    })
    void aModuleUsesOnlyThoseBelowIt(String module, String below) {
        String[] allowed = Stream.of((module + " " + below).split(" "))
                .map(ArchitectureTest::packagesOf)
                .toArray(String[]::new);

        noClasses()
                .that()
                .resideInAPackage(packagesOf(module))
                .should()
                .dependOnClassesThat(
                        resideInAPackage("dev.sluice..").and(JavaClass.Predicates.resideOutsideOfPackages(allowed)))
                .check(SLUICE);
    }

    @ParameterizedTest
    @CsvSource({
        "dev.sluice.cli, dev.sluice.testkit..",
        "dev.sluice.cli.job, dev.sluice.testkit..",
        "dev.sluice.cli.replay, dev.sluice.testkit..",
        "dev.sluice.cdc.., org.apache.kudu..",
        "dev.sluice.cdc.internal, dev.sluice.cdc.internal.delimited",
        "dev.sluice.cdc.internal.values, dev.sluice.cdc.internal.delimited"
    })
    void aSeamIsNotCrossed(String from, String to) {
        noClasses()
                .that()
                .resideInAPackage(from)
                .should()
                .dependOnClassesThat()
                .resideInAPackage(to)
                .check(SLUICE);
    }

    @Test
    void theExamplesUseOnlyPublicApi() {
        noClasses()
                .that()
                .resideInAPackage(packagesOf("examples"))
                .should()
                .dependOnClassesThat(resideInAPackage("dev.sluice..")
                        .and(resideInAPackage("..internal..").or(annotatedWith(Internal.class))))
                .check(SLUICE);
    }

    @Test
    void eachPublicTypeSaysHowStableItIs() {
        classes()
                .that()
                .resideInAnyPackage(LIBRARIES.keySet().stream()
                        .map(ArchitectureTest::packagesOf)
                        .toArray(String[]::new))
                .and()
                .resideOutsideOfPackage("..internal..")
                .and()
                .arePublic()
                .and()
                .areTopLevelClasses()
                .should()
                .beAnnotatedWith(PublicEvolving.class)
                .orShould()
                .beAnnotatedWith(Internal.class)
                .check(SLUICE);
    }

    @Test
    void eachLibraryRecordsTheVersionOfEveryOtherThatItUses() throws IOException {
        for (String module : LIBRARIES.keySet()) {
            Set<String> used = SLUICE.that(resideInAPackage(packagesOf(module))).stream()
                    .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                    .map(use -> use.getTargetClass().getPackageName().replaceFirst("^dev\\.sluice\\.(\\w+).*", "$1"))
                    .filter(other -> !other.equals(module) && LIBRARIES.containsKey(other))
                    .map(other -> "needs." + LIBRARIES.get(other))
                    .collect(Collectors.toSet());
            Properties recorded = new Properties();
            try (InputStream stored = getClass().getResourceAsStream("/dev/sluice/" + module + "/module.properties")) {
                recorded.load(stored);
            }

            assertThat(recorded.stringPropertyNames())
                    .as(module)
                    .containsAll(used)
                    .contains("version");
            assertThat(recorded.values())
                    .as(module)
                    .allMatch(version -> version.toString().matches("\\d+\\.\\d+\\.\\d+.*"));
        }
    }
}
