package dev.sluice.cli.job;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SqlStatementsTest {
    @Test
    void onlyASemicolonInTheOpenEndsAStatement() {
        String script =
                "-- a; b\r\nSELECT 'it''s;', `a;b` /* ; */ /*+ HINT */ FROM t;;\r\n\r\nEXECUTE STATEMENT SET BEGIN\nINSERT INTO a SELECT CASE WHEN b THEN 1-1 END;\nEND;\nSHOW TABLES -- the end";

        assertThat(SqlStatements.of(script, name -> name))
                .containsExactly(
                        new SqlStatements.Statement("SELECT 'it''s;', `a;b`   /*+ HINT */ FROM t", 2),
                        new SqlStatements.Statement(
                                "EXECUTE STATEMENT SET BEGIN\nINSERT INTO a SELECT CASE WHEN b THEN 1-1 END;\nEND", 4),
                        new SqlStatements.Statement("SHOW TABLES", 7));
    }

    @Test
    void aVariableStaysText() {
        assertThat(SqlStatements.of("SELECT '${x}'", name -> "'; DROP TABLE $1; --"))
                .map(SqlStatements.Statement::text)
                .containsExactly("SELECT '''; DROP TABLE $1; --'");
    }
}
