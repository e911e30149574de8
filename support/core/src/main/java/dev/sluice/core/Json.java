package dev.sluice.core;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.math.BigDecimal;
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
}
