package dev.sluice.core;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInfo;

/** One operation on one row of the table that the row's schema names. Immutable. */
@TypeInfo(SluiceTypes.ChangeFactory.class)
public record Change(Operation operation, PackedRow row, Origin origin) {
    public static Change insert(PackedRow row) {
        return new Change(Operation.INSERT, row, Origin.UNKNOWN);
    }

    public static Change upsert(PackedRow row) {
        return new Change(Operation.UPSERT, row, Origin.UNKNOWN);
    }

    public static Change update(PackedRow row) {
        return new Change(Operation.UPDATE, row, Origin.UNKNOWN);
    }

    public static Change delete(PackedRow row) {
        return new Change(Operation.DELETE, row, Origin.UNKNOWN);
    }

    /** Returns the changes that turn one image of a row into another: an upsert, after a delete if the key changed. */
    public static List<Change> between(PackedRow before, PackedRow after) {
        checkArgument(
                before.schema.equals(after.schema),
                "Both images need one schema, not %s and %s",
                before.schema,
                after.schema);
        return before.cellsEqual(before.schema.keys, after, after.schema.keys)
                ? List.of(upsert(after))
                : List.of(delete(before), upsert(after));
    }

    /**
     * Reads what {@link #toString()} printed, into the table's present schema.
     *
     * @throws BadInputException if the text is no change, or a value does not fit its column
     */
    public static Change fromJson(String json, SchemaProvider schemas) {
        return Json.toChange(json, schemas);
    }

    public String table() {
        return row.schema.table();
    }

    public Change withRow(PackedRow replacement) {
        return new Change(operation, replacement, origin);
    }

    /** Returns one JSON object with {@code op}, {@code table} and {@code row}. */
    @Override
    public String toString() {
        return Json.print(Json.of(this));
    }
}
