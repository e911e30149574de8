package dev.sluice.cdc.internal;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the path of a change file says: whether it holds changes, and when it is read. */
public final class FileNames {
    private static final Pattern DMS_LOAD = Pattern.compile("LOAD\\p{XDigit}{8}\\..*");
    private static final Pattern DMS_CHANGES = Pattern.compile("\\d{8}-\\d{9}\\..*");
    /** TiCDC's bookkeeping, and the files that it is still writing to a local or network disk. */
    private static final Pattern TICDC_OWN =
            Pattern.compile("metadata|CDC(_.*)?\\.index|(metadata|schema[_.]|CDC).*\\.tmp(\\..*)?");
    /** The end of the path of a table version's schema. TiCDC 6.5 keeps it in the version's own folder. */
    private static final Pattern TICDC_SCHEMA = Pattern.compile("(?:/meta/schema_(\\d+)_\\d+|/(\\d+)/schema)\\.json$");
    /**
     * A number that is not padded. Digits within a word that mixes them with letters are left out, as they may be
     * hexadecimal.
     */
    private static final Pattern NUMBER = Pattern.compile("(?<!\\p{Alnum})(\\p{Alpha}*+)([1-9]\\d*+)(?!\\p{Alpha})");

    private FileNames() {}

    public static boolean isDmsLoad(String path) {
        return path.contains("LOAD") && DMS_LOAD.matcher(nameOf(path)).matches();
    }

    public static boolean isTicdcSchema(String path) {
        return TICDC_SCHEMA.matcher(path).find();
    }

    public static boolean isTicdcBookkeeping(String name) {
        return TICDC_OWN.matcher(name).matches();
    }

    /** Returns text that sorts as the files are to be read. */
    public static String sortKey(String path) {
        if (isDmsLoad(path)) {
            return "0" + path;
        }
        String name = nameOf(path);
        // A schema file sorts before the changes of its version.
        // Its own name is appended, so that no two files sort the same.
        String place = TICDC_SCHEMA.matcher(path).replaceFirst("/$1$2/\0$0");
        // DMS may name its date folders day first, but each file's name is its time.
        return DMS_CHANGES.matcher(name).matches()
                ? "1" + name + path
                : "2"
                        + NUMBER.matcher(place)
                                .replaceAll(
                                        number -> Matcher.quoteReplacement(number.group(1) + byValue(number.group(2))));
    }

    /**
     * Returns what the files of one sequence have in common: the folder of a DMS table, above any date folders, or else
     * the path without the last number in its name. Files of different series say nothing of their order.
     */
    public static String seriesOf(String path) {
        String name = nameOf(path);
        String folder = path.substring(0, path.length() - name.length());
        return isDmsLoad(path) || DMS_CHANGES.matcher(name).matches()
                ? folder.replaceFirst("(/[\\d_-]+)*/$", "")
                : folder + name.replaceFirst("\\d+(?=\\D*$)", "*");
    }

    /**
     * Returns whether one file of a series has to be read before another. The files of a full load hold different rows.
     */
    public static boolean mustPrecede(String path, String other) {
        return !isDmsLoad(other) && sortKey(path).compareTo(sortKey(other)) < 0;
    }

    private static String nameOf(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /**
     * Prefixes a number with its length so that it sorts by value, and with a 1 so that it sorts after zero-padded
     * numbers.
     */
    private static String byValue(String digits) {
        return "1" + (char) digits.length() + digits;
    }
}
