package io.sinter.engine.internal.ownership;

/** What cleanup needs from its host for one table. */
public record CleanupContext(
    DeletionQueue queue, ProtectionSource protection, StoredRecords records) {

  /** For a host without a store. */
  public CleanupContext(DeletionQueue queue, ProtectionSource protection) {
    this(queue, protection, StoredRecords.NONE);
  }

  /** Asked anew before each decision. It throws if it cannot list and load all other tables. */
  @FunctionalInterface
  public interface ProtectionSource {
    /** For planning. Where the catalogs are large, what it says of them can be minutes old. */
    DeletionProtection forPlanning();

    /** For deleting: every catalog has been asked about every table since this call began. */
    default DeletionProtection forDeleting() {
      return forPlanning();
    }
  }

  /** With a deletion queue in memory, for a table that is alone in its storage. */
  public static CleanupContext standalone() {
    return new CleanupContext(new MemoryDeletionQueue(), () -> DeletionProtection.NONE);
  }
}
