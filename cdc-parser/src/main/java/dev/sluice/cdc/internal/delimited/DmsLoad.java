package dev.sluice.cdc.internal.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.sluice.cdc.LineKind;
import dev.sluice.core.BadInputException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Completes the lines of one DMS full-load file, so that the settings of the change files read them. Such a file may
 * lack the operation, and names its table only in its path, {@code schema/table/LOAD00000001.csv}. Its first good line
 * shows which fields are absent.
 */
final class DmsLoad {
    private record Lacks(boolean operation, boolean table) {}

    private final LineLayout layout;
    private final LineParser lines;
    private final byte[] insertCode;
    private final byte[] table;
    private final byte[] schema;
    private @Nullable Lacks lacks;

    DmsLoad(String path, LineLayout layout, LineParser lines) {
        this.layout = layout;
        this.lines = lines;
        insertCode = Maps.filterValues(layout.kinds(), LineKind.INSERT::equals).keySet().stream()
                .findFirst()
                .orElse("I")
                .getBytes(UTF_8);
        List<String> upwards = Lists.reverse(Splitter.on('/').splitToList("//" + path));
        table = upwards.get(1).getBytes(UTF_8);
        schema = upwards.get(2).getBytes(UTF_8);
    }

    /** Returns whether the lines are known to be whole as they are. */
    boolean isPlain() {
        return lacks != null && !lacks.operation() && !lacks.table();
    }

    void complete(LineScanner line, List<String> header) {
        if (lacks != null) {
            add(lacks, line);
            return;
        }
        for (boolean noTable : List.of(false, true)) {
            for (boolean noOperation : List.of(false, true)) {
                Lacks trial = new Lacks(noOperation, noTable);
                add(trial, line);
                if (fits(line, header)) {
                    lacks = trial;
                    return;
                }
                line.scanAgain();
            }
        }
        // The line is bad, or its table is filtered out.
        // Only the path can tell which, since any other field may be a value.
        int opField = layout.indexOf(LineLayout.Role.OP);
        Lacks likeliest = new Lacks(
                opField >= 0 && (opField >= line.fields() || !line.text(opField).equals(new String(insertCode, UTF_8))),
                true);
        add(likeliest, line);
        if (lines.tableOf(line) == null) {
            lacks = likeliest;
        }
    }

    private boolean fits(LineScanner line, List<String> header) {
        try {
            lines.kindOf(line);
            FeedTable target = lines.tableOf(line);
            return target != null && target.planFor(line, false, header).fields() == line.fields();
        } catch (BadInputException unfit) {
            return false;
        }
    }

    private void add(Lacks lacking, LineScanner line) {
        for (int field = 0; field <= line.fields() && !layout.parts().get(field).isImage(); field++) {
            byte[] text = switch (layout.parts().get(field).role()) {
                case OP -> lacking.operation() ? insertCode : null;
                case TABLE -> lacking.table() ? table : null;
                case SCHEMA -> lacking.table() ? schema : null;
                default -> null;
            };
            if (text != null) {
                line.insert(field, text);
            }
        }
    }
}
