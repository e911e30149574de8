package dev.sluice.kudu.internal;

import com.google.common.base.Ascii;
import org.apache.kudu.client.Status;

/** Reads the errors of Kudu's client. */
public final class KuduErrors {
    private KuduErrors() {}

    /**
     * Returns whether the caller lacks a privilege. A tablet server's refusal arrives as a remote error that says so.
     */
    public static boolean isNotAuthorized(Status status) {
        return status.isNotAuthorized()
                || (status.isRemoteError() && status.toString().contains("Not authorized"));
    }

    /** Returns an error's text without the client's trace of its attempts, which runs to pages. */
    public static String withoutTrace(String message) {
        return Ascii.truncate(message.replaceFirst("(?s)[:,] (KuduRpc|ScanRequest)\\(.*", ""), 500, "...");
    }
}
