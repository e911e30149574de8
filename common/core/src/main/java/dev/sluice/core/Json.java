package dev.sluice.core;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import dev.sluice.core.internal.Parsers;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Base64;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The JSON form of rows and changes. Decimals are plain strings, dates and timestamps ISO, binary base64. */
final class Json {
    private static final Gson GSON =
            new GsonBuilder().serializeNulls().disableHtmlEscaping().create();

    private Json() {}

    static String print(JsonElement json) {
        return GSON.toJson(json);
    }

    static JsonObject of(Change change) {
        JsonObject json = new JsonObject();
        json.addProperty("op", change.operation().name().toLowerCase(Locale.ROOT));
        json.addProperty("table", change.table());
        json.add("row", of(change.row()));
        return json;
    }

    static JsonObject of(PackedRow row) {
        JsonObject json = new JsonObject();
        for (int i = 0; i < row.schema.size(); i++) {
            if (!row.isMissing(i)) {
                json.add(row.schema.column(i).name(), ofValue(row.get(i)));
            }
        }
        return json;
    }

    private static JsonElement ofValue(@Nullable Object value) {
        if (value == null) {
            return JsonNull.INSTANCE;
        } else if (value instanceof BigDecimal decimal) {
            return new JsonPrimitive(decimal.toPlainString());
        } else if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
            return new JsonPrimitive(number);
        } else if (value instanceof Boolean flag) {
            return new JsonPrimitive(flag);
        }
        return new JsonPrimitive(
                value instanceof byte[] bytes ? Base64.getEncoder().encodeToString(bytes) : value.toString());
    }

    static Change toChange(String text, SchemaProvider schemas) {
        try {
            if (!(JsonParser.parseString(text) instanceof JsonObject json
                    && json.get("op") instanceof JsonPrimitive op
                    && json.get("table") instanceof JsonPrimitive table
                    && json.get("row") instanceof JsonObject cells)) {
                throw new JsonParseException("it needs op, table and row");
            }
            RowBuilder row = new RowBuilder(schemas.schemaOf(table.getAsString()));
            for (var cell : cells.entrySet()) {
                ColumnType type =
                        row.schema().column(row.schema().indexOf(cell.getKey())).type();
                row.set(
                        cell.getKey(),
                        cell.getValue() instanceof JsonPrimitive value ? toValue(value.getAsString(), type) : null);
            }
            return new Change(Parsers.oneOf(Operation.class).apply(op.getAsString()), row.build(), Origin.UNKNOWN);
        } catch (JsonParseException | NumberFormatException | DateTimeException e) {
            throw new BadInputException(
                    "%s is not a change: %s".formatted(BadInputException.quote(text), e.getMessage()), e);
        }
    }

    private static Object toValue(String text, ColumnType type) {
        return switch (type) {
            case BOOL -> Parsers.flag(text);
            case FLOAT -> Float.parseFloat(text);
            case DOUBLE -> Double.parseDouble(text);
            case STRING, VARCHAR -> text;
            case BINARY -> Base64.getDecoder().decode(text);
            case DATE -> LocalDate.parse(text);
            case TIMESTAMP -> Instant.parse(text);
            default -> new BigDecimal(text);
        };
    }
}
