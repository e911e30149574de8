package dev.sluice.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.TableSchema;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import java.time.Instant;
import java.util.stream.Stream;
import org.apache.kudu.ColumnSchema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag(LocalFlink.EVERY_FLINK)
class DdlTest extends SqlTestBase {
    @Test
    void aDeclarationThatDisagreesIsRefusedWithEveryProblem() {
        declare(
                "t",
                "id BIGINT, name STRING NOT NULL, price DECIMAL(9,3), nam STRING, PRIMARY KEY (nam) NOT ENFORCED",
                table("id:int32:key,name:string,price:decimal(9,2)"));

        assertThatThrownBy(() -> sql.explainSql("SELECT * FROM t"))
                .rootCause()
                .hasMessageContainingAll(
                        "column 'id' is declared as BIGINT but is INT NOT NULL",
                        "column 'name' is declared as STRING NOT NULL but is STRING",
                        "column 'price'",
                        "no column 'nam'",
                        "declared as [nam] but is [id]");
    }

    @Test
    void whatCouldLoseOrMisplaceRowsIsRefused() {
        String table = table("id:int32:key");
        declare("overtaking", "id INT", table, "'sink.flush-mode' = 'AUTO_FLUSH_BACKGROUND'");
        declare("cut", "id INT", table, "'scan.row-size' = '10'");
        declare("misspelt", "id INT PRIMARY KEY NOT ENFORCED", table + "x");

        assertThatThrownBy(() -> sql.explainSql("INSERT INTO overtaking VALUES (1)"))
                .hasStackTraceContaining("overtake");
        assertThatThrownBy(() -> sql.explainSql("SELECT * FROM cut")).hasStackTraceContaining("use LIMIT");
        assertThatThrownBy(() -> sql.explainSql("INSERT INTO misspelt VALUES (1)"))
                .hasStackTraceContaining("has no table");
    }

    @Test
    void theCatalogCreatesListsDescribesAndDrops() throws Exception {
        String table = Names.unique("impala::shop.t");
        run("USE CATALOG k");
        run(
                "CREATE TABLE `%s` (a STRING NOT NULL, b INT, y INT, x DATE, PRIMARY KEY (x, y) NOT ENFORCED) WITH ('hash-columns' = 'y')"
                        .formatted(table));
        run("CREATE TABLE IF NOT EXISTS `%s` (other INT PRIMARY KEY NOT ENFORCED)".formatted(table));

        assertThat(cluster.schemas().schemaOf(table))
                .isEqualTo(TableSchema.parse(table, "x:date:key,y:int32:key,a:string:required,b:int32"));
        assertThat(sql.listTables()).contains(table);
        assertThat(query("DESCRIBE `" + table + "`").stream().map(column -> column.subList(0, 4)))
                .containsExactly(
                        row("x", "DATE", false, "PRI(x, y)"),
                        row("y", "INT", false, "PRI(x, y)"),
                        row("a", "STRING", false, null),
                        row("b", "INT", true, null));
        assertThatThrownBy(
                        () -> run("CREATE TABLE events (id INT PRIMARY KEY NOT ENFORCED) WITH ('connector' = 'kafka')"))
                .hasStackTraceContaining("use CREATE TEMPORARY TABLE");

        run("DROP TABLE `" + table + "`");
        assertThat(kudu.client().tableExists(table)).isFalse();
    }

    @Test
    void theCatalogRenamesATableAndAddsRenamesAndDropsColumns() throws Exception {
        String table = table("id:int32:key,a:string,b:string");
        String renamed = table + "_renamed";
        kudu.upsert(table, Stream.of(row(1, "a", "b")));
        run("USE CATALOG k");

        run("ALTER TABLE %s RENAME TO %s".formatted(table, renamed));
        run("ALTER TABLE %s ADD (price DECIMAL(9, 2), code VARCHAR(3) COMMENT 'Three letters')".formatted(renamed));
        run("ALTER TABLE %s RENAME a TO name".formatted(renamed));
        run("ALTER TABLE %s RENAME id TO k".formatted(renamed));
        run("ALTER TABLE %s DROP b".formatted(renamed));

        assertThat(sql.listTables()).contains(renamed).doesNotContain(table);
        assertThat(cluster.schemas().schemaOf(renamed))
                .isEqualTo(TableSchema.parse(renamed, "k:int32:key,name:string,price:decimal(9,2),code:varchar(3)"));
        assertThat(kudu.rows(renamed)).containsExactly(row(1, "a", null, null));
    }

    @Test
    void theCatalogRemembersATimestampsPrecisionAndZone() throws Exception {
        String table = Names.unique("times");
        run("CREATE TABLE k.db.%s (id INT PRIMARY KEY NOT ENFORCED, millis TIMESTAMP(3), moment TIMESTAMP_LTZ(6))"
                .formatted(table));
        run("ALTER TABLE k.db.%s ADD seconds TIMESTAMP(0) COMMENT 'Whole seconds'".formatted(table));

        session(1);
        sql.getConfig().set("table.local-time-zone", "Asia/Tokyo");
        run(
                "INSERT INTO k.db.%s VALUES (1, TIMESTAMP '2020-01-01 12:12:12.123456', TO_TIMESTAMP_LTZ(0, 3), TIMESTAMP '2020-01-01 12:12:12.9')"
                        .formatted(table));

        assertThat(kudu.rows(table))
                .containsExactly(row(
                        1,
                        Instant.parse("2020-01-01T12:12:12.123Z"),
                        Instant.EPOCH,
                        Instant.parse("2020-01-01T12:12:12Z")));
        assertThat(kudu.client().openTable(table).getSchema().getColumns())
                .extracting(ColumnSchema::getComment)
                .containsExactly(
                        "", "[SQL: TIMESTAMP(3)]", "[SQL: TIMESTAMP_LTZ(6)]", "Whole seconds [SQL: TIMESTAMP(0)]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ADD (fine INT, n INT NOT NULL) | declare 'n' nullable
            ADD n INT FIRST                | leave out FIRST and AFTER
            ADD n AS id + 1                | CREATE TEMPORARY TABLE
            MODIFY a INT                   | can only add, drop and rename
            SET ('replicas' = '3')         | can only add, drop and rename
            """)
    void anAlterationThatKuduCannotMakeChangesNothing(String alteration, String remedy) {
        String table = table("id:int32:key,a:string");

        assertThatThrownBy(() -> run("ALTER TABLE k.db.%s %s".formatted(table, alteration)))
                .hasStackTraceContaining(remedy);

        assertThat(cluster.schemas().schemaOf(table)).isEqualTo(TableSchema.parse(table, "id:int32:key,a:string"));
    }
}
