package dev.sluice.cli.job;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Divides a SQL script into statements. */
final class SqlStatements {
    private static final Pattern TOKEN =
            Pattern.compile("'[^']*'|`[^`]*`|\"[^\"]*\"|--[^\\r\\n]*|/\\*.*?\\*/|[^'`\";/-]+|.", Pattern.DOTALL);
    private static final Pattern VARIABLE = Pattern.compile("\\$\\{([\\w.-]+)}");
    private static final Pattern OPEN_STATEMENT_SET =
            Pattern.compile("(?is)EXECUTE\\s+STATEMENT\\s+SET\\b(?!.*;\\s*END$).*");

    /** A statement without its comments, and the line on which it starts. */
    record Statement(String text, int line) {}

    private SqlStatements() {}

    /**
     * Splits a script into statements, and replaces each {@code ${name}} inside a string literal or a hint. Quotes in
     * the value are escaped, so it stays text.
     */
    static List<Statement> of(String script, UnaryOperator<String> variables) {
        List<Statement> statements = new ArrayList<>();
        StringBuilder text = new StringBuilder();
        int line = 1;
        for (String token : Iterables.concat(
                TOKEN.matcher(script).results().map(MatchResult::group).toList(), List.of(";"))) {
            line += CharMatcher.is('\n').countIn(token);
            String statementSoFar = token.equals(";") ? text.toString().strip() : "";
            if (token.equals(";") && !OPEN_STATEMENT_SET.matcher(statementSoFar).matches()) {
                if (!statementSoFar.isEmpty()) {
                    statements.add(new Statement(
                            statementSoFar,
                            line - CharMatcher.is('\n').countIn(text.toString().stripLeading())));
                }
                text.setLength(0);
            } else if (token.startsWith("--") || (token.startsWith("/*") && !token.startsWith("/*+"))) {
                text.append(' ').append(CharMatcher.is('\n').retainFrom(token));
            } else {
                text.append(
                        token.startsWith("'") || token.startsWith("/*+")
                                ? VARIABLE.matcher(token)
                                        .replaceAll(name -> Matcher.quoteReplacement(
                                                variables.apply(name.group(1)).replace("'", "''")))
                                : token);
            }
        }
        checkArgument(text.isEmpty(), "The script ends inside a statement set; close it with END;");
        return statements;
    }
}
