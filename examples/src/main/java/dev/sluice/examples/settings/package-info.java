/** The settings of the example jobs, and where their values come from. */
@NullMarked
package dev.sluice.examples.settings;

import org.jspecify.annotations.NullMarked;
