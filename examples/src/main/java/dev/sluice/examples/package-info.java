/** Complete jobs, driven by settings. Each is a model for a job of your own. */
@NullMarked
package dev.sluice.examples;

import org.jspecify.annotations.NullMarked;
