/** Complete jobs. Each is one file that uses only public API, so it can be copied into another project. */
@NullMarked
package dev.sluice.examples;

import org.jspecify.annotations.NullMarked;
