/** Says where Kudu is, and describes tables to create there. */
@NullMarked
package dev.sluice.kudu;

import org.jspecify.annotations.NullMarked;
