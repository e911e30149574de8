/** Machinery shared by Sluice's Kudu modules. It may change in any release. */
@NullMarked
package dev.sluice.kudu.internal;

import org.jspecify.annotations.NullMarked;
