/** What local runs and tests share to run a Flink inside one JVM. */
@NullMarked
package dev.sluice.local;

import org.jspecify.annotations.NullMarked;
