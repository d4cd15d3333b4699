package io.sinter.engine.publish;

import io.sinter.engine.rewrite.Staged;
import java.util.Collection;
import java.util.List;

/**
 * What one run must remember through a crash. Each method returns only once its effect is durable,
 * and throws otherwise.
 */
public interface Journal {
  /** Announces a file before it exists. */
  void creating(String location);

  void stage(Staged work);

  /** Gives staged work up, which leaves its files unused. */
  void drop(Staged work);

  /** The staged work that is neither dropped nor in a receipt that is open or has landed. */
  List<Staged> pending();

  /**
   * Records a commit that is about to be sent. It replaces a lost one with the same snapshot id.
   */
  void open(Receipt receipt);

  List<Receipt> openReceipts();

  List<Receipt> landedReceipts();

  /**
   * Closes a receipt. If it landed its files are the table's; if not, its work is pending again.
   */
  void settle(Receipt receipt, boolean landed);

  /** The announced files that neither a landed or open receipt nor pending work needs. */
  List<String> unused();

  /** Forgets announced files, whether they were deleted or are to stay. */
  void forget(Collection<String> locations);
}
