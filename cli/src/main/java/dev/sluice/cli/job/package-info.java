/** What the command line knows of each job: its settings, the checks before it starts, and its consumer group. */
@NullMarked
package dev.sluice.cli.job;

import org.jspecify.annotations.NullMarked;
