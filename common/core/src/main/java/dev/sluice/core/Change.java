package dev.sluice.core;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.typeinfo.TypeInfo;

/** One operation on one row of the table that the row's schema names. Immutable. */
@PublicEvolving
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
        return RowBytes.keysEqual(before, after) ? List.of(upsert(after)) : List.of(delete(before), upsert(after));
    }

    /**
     * Reads what {@link #toJson()} wrote, into the table's present schema.
     *
     * @throws BadInputException if the text is no change, or a value does not fit its column
     */
    public static Change fromJson(String json, SchemaProvider schemas) {
        return Json.toChange(json, schemas);
    }

    public String table() {
        return row.schema.table();
    }

    /** Returns this change with another row, and the same origin. */
    public Change withRow(PackedRow replacement) {
        return new Change(operation, replacement, origin);
    }

    public Change withOperation(Operation replacement) {
        return new Change(replacement, row, origin);
    }

    /** Returns the row as a new POJO or record; see {@link PackedRow#as}. */
    public <T> T as(Class<T> type) {
        return row.as(type);
    }

    /**
     * Returns the change as one line of JSON, such as
     * <code>{"op":"upsert","table":"items","row":{"id":7,"price":"0.30"}}</code>. Missing cells and the origin are left
     * out. Decimals are text, dates and timestamps ISO 8601, and binary cells base64. Dead letters hold this form, so
     * it is stable.
     */
    public String toJson() {
        return Json.print(Json.of(this));
    }

    @Override
    public String toString() {
        return toJson();
    }
}
