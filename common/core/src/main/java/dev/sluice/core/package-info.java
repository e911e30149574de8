/** The data that Sluice's operators exchange: schemas, packed rows, changes and dead letters. */
@NullMarked
package dev.sluice.core;

import org.jspecify.annotations.NullMarked;
