package io.sinter.engine.cleanup;

import java.util.function.Supplier;

/**
 * What cleanup needs from its host for one table.
 *
 * @param protection asked anew before each decision; it throws if it cannot give a complete answer
 */
public record Custody(Ledger ledger, Supplier<Protection> protection) {
  /** With a ledger in memory, for a table that is alone in its storage. */
  public static Custody alone() {
    return new Custody(new MemoryLedger(), () -> Protection.NONE);
  }
}
