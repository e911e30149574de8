/** Flink SQL over Kudu. Java code starts from {@link dev.sluice.sql.RowDataSink}. */
@NullMarked
package dev.sluice.sql;

import org.jspecify.annotations.NullMarked;
