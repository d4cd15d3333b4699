package io.sinter.engine.internal.protect;

import io.sinter.engine.internal.publish.CompactReceipt;
import java.util.List;
import org.apache.iceberg.io.FileIO;

/** What the host knows, and keeps, of a table that Sinter maintains. */
public interface ProtectedTable {
  /** The table's storage, with Sinter's own credentials. */
  FileIO io();

  /** Whether commits may be rebased. The delete check runs either way. */
  boolean protectsWriters();

  /** Whether a plain append may also be rebased over other writers' appends. */
  boolean rebasesAppends();

  /** The receipts that are open, or have landed and still have their row maps. */
  List<CompactReceipt> receipts();

  /** Whether Sinter has hidden one of its snapshots from this writer. */
  boolean wasRebased(String writer);

  /** Called before the rebased commit is sent. */
  void markRebased(String writer);

  /** Whether Sinter may have sent a commit of this snapshot in a rebased form. */
  boolean wasRebased(long snapshotId);

  /** Called before the rebased commit is sent. */
  void markRebased(long snapshotId);

  /** Whether a rebased commit of this snapshot was sent, and may have landed or may yet. */
  boolean isInDoubt(long snapshotId);

  void markInDoubt(long snapshotId);

  void count(CommitEvent event);
}
