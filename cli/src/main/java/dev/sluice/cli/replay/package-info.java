/** Applies a job's dead letters without undoing newer changes. */
@NullMarked
package dev.sluice.cli.replay;

import org.jspecify.annotations.NullMarked;
