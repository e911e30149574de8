package dev.sluice.cdc;

import dev.sluice.cdc.internal.ChangeOutput;
import dev.sluice.cdc.internal.delimited.LineLayout;
import dev.sluice.core.DeadLetter;
import org.apache.flink.annotation.Internal;

/** What Sluice's SQL format and command line need of a {@link CdcParserBuilder}, and users do not. */
@Internal
public final class ParserInternals {
    private ParserInternals() {}

    /** Returns whether the fields include the table, so that the builder needs none. */
    public static boolean linesNameTheirTable(CdcParserBuilder parser) {
        return parser.layoutFor(parser).has(LineLayout.Role.TABLE);
    }

    /** Returns whether the fields include the operation, without which every line is an insert. */
    public static boolean linesNameTheirOperation(CdcParserBuilder parser) {
        return parser.layoutFor(parser).has(LineLayout.Role.OP);
    }

    /** Returns whether a line was set aside because it is a truncate. */
    public static boolean isTruncate(DeadLetter bad) {
        return bad.reason().contains(ChangeOutput.IS_A_TRUNCATE);
    }

    /** Returns whether a line was refused because its header has the listed columns in another order. */
    public static boolean headerContradictsColumns(DeadLetter bad) {
        return bad.reason().contains(LineLayout.OTHER_ORDER);
    }

    /**
     * Returns a reader of the parser's dead letters. Each holds lines without their header, and no update can follow
     * its last line.
     */
    public static ChangeReader readerOfDeadLetters(CdcParserBuilder parser) {
        return parser.header(false).skipLines(0).skipColumns().build(true).newReader();
    }
}
