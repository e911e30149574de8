/** What all formats share: finding a change's table, and handing changes on. It may change in any minor release. */
@NullMarked
package dev.sluice.cdc.internal;

import org.jspecify.annotations.NullMarked;
