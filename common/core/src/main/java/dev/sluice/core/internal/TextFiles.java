package dev.sluice.core.internal;

import com.google.common.base.CharMatcher;
import dev.sluice.core.options.WrongSetting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the files that people write by hand. */
public final class TextFiles {
    private TextFiles() {}

    /** Returns a UTF-8 file's text, without the byte-order mark that some editors add. */
    public static String read(Path file, String kind) {
        try {
            return CharMatcher.is('\uFEFF').trimLeadingFrom(Files.readString(file));
        } catch (IOException e) {
            throw new WrongSetting("Cannot read %s (%s); name %s in UTF-8".formatted(file, e, kind), e);
        }
    }
}
