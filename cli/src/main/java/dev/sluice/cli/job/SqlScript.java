package dev.sluice.cli.job;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.flink.configuration.ConfigOptions.key;

import com.google.common.hash.Hashing;
import dev.sluice.core.internal.TextFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Runs the statements of a Flink SQL script in turn, and prints each result as a table. */
public final class SqlScript implements Program {
    /** Runs a statement other than {@code SET}. */
    public interface Runner {
        /** Takes the statement's number, from 0, and returns whether the script goes on. */
        boolean run(int number, String statement, StreamTableEnvironment sql) throws Exception;
    }

    private static final ConfigOption<String> SCRIPT = key("script")
            .stringType()
            .noDefaultValue()
            .withDescription("The file of SQL statements, each of which ends with a semicolon.");
    private static final ConfigOption<Map<String, String>> VARIABLES = key("var")
            .mapType()
            .noDefaultValue()
            .withDescription("Text for ${var.NAME} in the script's string literals, as in var.table=users.");
    private static final ConfigOption<String> MASTERS =
            key("kudu.masters").stringType().noDefaultValue().withDescription("Text for ${kudu.masters}.");
    private static final ConfigOption<String> SERVERS =
            key("kafka.servers").stringType().noDefaultValue().withDescription("Text for ${kafka.servers}.");

    private static final Pattern SET = Pattern.compile("(?is)SET\\s+'([^']+)'\\s*=\\s*'(.*)'");

    @Override
    public String name() {
        return "sql";
    }

    @Override
    public List<ConfigOption<?>> ownSettings() {
        return List.of(SCRIPT, MASTERS, SERVERS, VARIABLES);
    }

    @Override
    public void check(Checkup checkup) {
        Settings settings = checkup.settings;
        checkup.attempt(() -> statements(settings)).ifPresent(statements -> {
            checkup.noteResource(
                    "script " + Path.of(settings.get(SCRIPT)).toAbsolutePath().normalize());
            checkup.noteResource(
                    "values " + List.of(settings.find(MASTERS), settings.find(SERVERS), settings.family(VARIABLES)));
            // Flink can restore a query's state only into the same query.
            // A hash is stored, since the text may hold secrets.
            checkup.noteFixed(
                    "the script's statements",
                    Hashing.sha256()
                            .hashString(
                                    statements.stream()
                                            .map(statement -> statement.text().replaceAll("\\s+", " "))
                                            .toList()
                                            .toString(),
                                    UTF_8)
                            .toString()
                            .substring(0, 12));
        });
    }

    /** Plans each query and insert that can be planned without changing Kudu, and reports all that fail. */
    @Override
    public List<String> buildWithoutRunning(Settings settings) {
        List<String> problems = new ArrayList<>();
        List<String> unchecked = new ArrayList<>();
        StreamTableEnvironment sql =
                session(Program.locally(settings), settings, StreamExecutionEnvironment::getExecutionEnvironment);
        DryRun dryRun = new DryRun(sql);
        for (SqlStatements.Statement statement : statements(settings)) {
            try {
                DryRun.Outcome outcome = set(statement, sql.getConfig().getConfiguration())
                        ? DryRun.Outcome.CHECKED
                        : dryRun.check(statement.text());
                if (outcome != DryRun.Outcome.CHECKED) {
                    unchecked.add("line %d%s".formatted(statement.line(), outcome.explanation));
                }
                if (outcome == DryRun.Outcome.CHANGES_A_CATALOG) {
                    break;
                }
            } catch (RuntimeException e) {
                problems.add(locate(statement, e, settings));
            }
        }
        checkState(problems.isEmpty(), "%s", String.join("\n- ", problems));
        return unchecked;
    }

    @Override
    public void run(Configuration flink, Settings settings) {
        int last = statements(settings).size() - 1;
        run(flink, settings, StreamExecutionEnvironment::getExecutionEnvironment, (number, statement, sql) -> {
            // The local environment is always attached, but does not set that option.
            boolean detached = !sql.getConfig().get(DeploymentOptions.ATTACHED)
                    && !"local".equals(sql.getConfig().get(DeploymentOptions.TARGET));
            execute(statement, sql, number < last || !detached);
            return true;
        });
    }

    /** Hands the statements to a runner in turn, in one session on the environment that the function makes. */
    public void run(
            Configuration flink,
            Settings settings,
            Function<Configuration, StreamExecutionEnvironment> environment,
            Runner runner) {
        StreamTableEnvironment sql = session(flink, settings, environment);
        List<SqlStatements.Statement> statements = statements(settings);
        boolean goesOn = true;
        for (int number = 0; goesOn && number < statements.size(); number++) {
            SqlStatements.Statement statement = statements.get(number);
            try {
                goesOn =
                        set(statement, sql.getConfig().getConfiguration()) || runner.run(number, statement.text(), sql);
                if (goesOn) {
                    NewGroups.startAtEarliest(sql, statement.text());
                }
            } catch (Exception e) {
                throw new IllegalStateException(locate(statement, e, settings), e);
            }
        }
    }

    /** Runs one statement, and prints its result. */
    public static void execute(String statement, StreamTableEnvironment sql, boolean waitForInserts)
            throws ExecutionException, InterruptedException {
        TableResult result = sql.executeSql(statement);
        if (statement.matches("(?is)(INSERT|EXECUTE|CREATE|REPLACE)\\b.*")) {
            if (waitForInserts) {
                result.await();
            }
        } else if (result.getResultKind() == ResultKind.SUCCESS_WITH_CONTENT) {
            result.print();
        }
    }

    /**
     * Creates the session. The runtime mode cannot change within one, so the script's leading {@code SET} statements
     * are applied first.
     */
    private static StreamTableEnvironment session(
            Configuration flink, Settings settings, Function<Configuration, StreamExecutionEnvironment> environment) {
        Iterator<SqlStatements.Statement> statements = statements(settings).iterator();
        for (boolean leading = true; leading && statements.hasNext(); ) {
            leading = set(statements.next(), flink);
        }
        return StreamTableEnvironment.create(
                environment.apply(flink),
                EnvironmentSettings.newInstance().withConfiguration(flink).build());
    }

    private static boolean set(SqlStatements.Statement statement, Configuration flink) {
        Matcher setting = SET.matcher(statement.text());
        if (setting.matches()) {
            flink.setString(setting.group(1), setting.group(2).replace("''", "'"));
        }
        return setting.matches();
    }

    private static List<SqlStatements.Statement> statements(Settings settings) {
        return SqlStatements.of(
                TextFiles.read(Path.of(settings.get(SCRIPT)), "a SQL script"),
                name -> settings.get(key(name).stringType().noDefaultValue().withDescription("The script uses it.")));
    }

    private static String locate(SqlStatements.Statement statement, Exception failure, Settings settings) {
        return "%s, line %d: %s".formatted(settings.get(SCRIPT), statement.line(), Failures.explain(failure));
    }
}
