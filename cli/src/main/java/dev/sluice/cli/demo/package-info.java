/** Runs each example job on generated data, and checks its result. */
@NullMarked
package dev.sluice.cli.demo;

import org.jspecify.annotations.NullMarked;
