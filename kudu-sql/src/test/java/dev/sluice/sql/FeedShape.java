package dev.sluice.sql;

import com.google.common.base.Joiner;
import com.google.gson.Gson;
import dev.sluice.sql.Shop.Edit;
import java.util.HashMap;
import java.util.Map;

/** A way to send a table's changes through Kafka, and to declare them in SQL. */
enum FeedShape {
    JSON_WITHOUT_KEY,
    JSON,
    DELIMITED,
    OPERATION_COLUMN;

    private static final String DELIMITED_FORMAT = "'format' = 'delimited-cdc', 'delimited-cdc.tombstones' = 'skip'";

    /** Returns the end of a DDL's column list, and its first options. */
    String declare(String key) {
        String primaryKey = ", PRIMARY KEY (%s) NOT ENFORCED".formatted(key);
        return switch (this) {
            case JSON_WITHOUT_KEY -> ") WITH ('format' = 'debezium-json'";
            case JSON -> primaryKey + ") WITH ('format' = 'debezium-json'";
            case DELIMITED -> primaryKey + ") WITH (" + DELIMITED_FORMAT;
            case OPERATION_COLUMN ->
                ", op STRING) WITH (%s, 'delimited-cdc.operation-column' = 'op', 'delimited-cdc.key-columns' = '%s'"
                        .formatted(DELIMITED_FORMAT, key);
        };
    }

    String messageOf(Edit edit) {
        if (this == JSON || this == JSON_WITHOUT_KEY) {
            Map<String, Object> message = new HashMap<>(Map.of("before", edit.before(), "after", edit.after()));
            message.values().removeIf(Map.of()::equals);
            message.put("op", edit.before().isEmpty() ? "c" : edit.after().isEmpty() ? "d" : "u");
            return new Gson().toJson(message);
        }
        return edit.after().isEmpty()
                ? "D|" + edit.key()
                : (edit.before().isEmpty() ? "I|" : "U|")
                        + Joiner.on('|').join(edit.after().values());
    }
}
