package dev.sluice.core;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.time.Instant;
import java.util.Base64;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * An input that was set aside so that the job could go on.
 *
 * @param stage the operator that refused it, such as {@code kudu-sink}
 * @param input the original bytes, or the JSON of a change; nobody may change the array
 */
@PublicEvolving
@TypeInfo(SluiceTypes.DeadLetterFactory.class)
@SuppressWarnings("ArrayRecordComponent") // equals and hashCode read the array's content.
public record DeadLetter(String stage, String reason, Origin origin, byte[] input, Instant time) {
    private static final int FORMAT_VERSION = 1;

    public static DeadLetter of(String stage, String reason, Origin origin, byte[] input) {
        return new DeadLetter(stage, reason, origin, input, Instant.now());
    }

    public String inputText() {
        return new String(input, UTF_8);
    }

    /** Returns the stored form: one line of JSON, with the input as text if it is UTF-8 and as base64 otherwise. */
    public String toJson() {
        JsonObject json = new JsonObject();
        json.addProperty("version", FORMAT_VERSION);
        json.addProperty("time", time.toString());
        json.addProperty("stage", stage);
        json.addProperty("reason", reason);
        json.addProperty("source", origin.source());
        json.addProperty("partition", origin.partition());
        json.addProperty("offset", origin.offset());
        json.addProperty("line", origin.line());
        if (Utf8.isWellFormed(input)) {
            json.addProperty("input", inputText());
        } else {
            json.addProperty("inputBase64", Base64.getEncoder().encodeToString(input));
        }
        return Json.print(json);
    }

    /** Reads what {@link #toJson()} wrote, in this or any earlier release. */
    public static DeadLetter fromJson(String line) {
        JsonObject json = JsonParser.parseString(line).getAsJsonObject();
        int version = json.get("version").getAsInt();
        checkArgument(
                version == FORMAT_VERSION,
                "This dead letter has format version %s; read it with a newer Sluice",
                version);
        return new DeadLetter(
                json.get("stage").getAsString(),
                json.get("reason").getAsString(),
                new Origin(
                        json.get("source").getAsString(),
                        json.get("partition").getAsInt(),
                        json.get("offset").getAsLong(),
                        json.get("line").getAsLong()),
                json.has("input")
                        ? json.get("input").getAsString().getBytes(UTF_8)
                        : Base64.getDecoder().decode(json.get("inputBase64").getAsString()),
                Instant.parse(json.get("time").getAsString()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DeadLetter that && toJson().equals(that.toJson());
    }

    @Override
    public int hashCode() {
        return toJson().hashCode();
    }

    @Override
    public String toString() {
        return origin.locate(reason);
    }
}
