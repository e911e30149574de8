package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import com.google.gson.annotations.SerializedName;
import dev.sluice.cdc.internal.TableRules;
import dev.sluice.core.BadInputException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The file in which TiCDC records a DDL statement. It is the only trace of a statement that removes rows, such as a
 * truncate.
 */
record TicdcSchemaFile(
        @SerializedName("Schema") @Nullable String schema,
        @SerializedName("Table") @Nullable String table,
        @SerializedName("Query") @Nullable String statement) {
    private static final Pattern REMOVES_ROWS = Pattern.compile(
            "(?is)\\s*(/\\*.*?\\*/\\s*)?(truncate|drop\\s+(table|database|schema)|alter\\s+table\\b.*\\b(truncate|drop|exchange)\\s+partition)\\b");

    static TicdcSchemaFile parse(byte[] json) {
        try {
            return requireNonNullElse(
                    new Gson().fromJson(new String(json, UTF_8), TicdcSchemaFile.class),
                    new TicdcSchemaFile(null, null, null));
        } catch (JsonParseException e) {
            throw new BadInputException(
                    "the file is named like one of TiCDC's schemas, but is none; rename or remove it", e);
        }
    }

    /** Returns the statement, if it removes rows from a table that the parser reads. */
    Optional<String> removalUnder(TableRules rules) {
        String bare = requireNonNullElse(table, "");
        return Optional.ofNullable(statement)
                .filter(text -> REMOVES_ROWS.matcher(text).lookingAt() && rules.includes(schema + "." + bare, bare));
    }
}
