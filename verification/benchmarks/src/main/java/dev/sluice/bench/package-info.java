/** Measures Sluice beside its peers, each in a fresh JVM, on the same data and servers. */
@NullMarked
package dev.sluice.bench;

import org.jspecify.annotations.NullMarked;
