/** Machinery shared by Sluice's modules. It may change in any release. */
@NullMarked
package dev.sluice.core.internal;

import org.jspecify.annotations.NullMarked;
