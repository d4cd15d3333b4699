package io.sinter.engine.internal.publish;

import io.sinter.engine.internal.rewrite.StagedWork;
import java.util.Collection;
import java.util.List;

/**
 * What one run must remember through a crash. Each method returns only once its effect is durable,
 * and throws otherwise.
 */
public interface RunJournal {
  /** Announces a file before it exists. */
  default void recordNewFile(String location) {
    recordNewFiles(List.of(location));
  }

  void recordNewFiles(List<String> locations);

  default void stage(StagedWork work) {
    stageAll(List.of(work));
  }

  /** Stages all of it or none, since it may share a row map. */
  void stageAll(List<StagedWork> work);

  /** Gives staged work up, which leaves its files unused. */
  void drop(StagedWork work);

  /** The staged work that is neither dropped nor in a receipt that is open or has landed. */
  List<StagedWork> pending();

  /** Records a commit before it is sent. It replaces a lost one with the same snapshot id. */
  void openReceipt(CommitReceipt receipt);

  List<CommitReceipt> openReceipts();

  List<CommitReceipt> committedReceipts();

  /** Closes a receipt. If it landed, its files are the table's, or else its work is pending. */
  void resolve(CommitReceipt receipt, boolean landed);

  /** Notes that a commit has left behind a branch that built on main. It need not be durable. */
  default void countStrandedBranch() {}

  /** The announced files that neither a landed or open receipt nor pending work needs. */
  List<String> unusedFiles();

  /** Forgets announced files, whether they were deleted or are to stay. */
  void forgetFiles(Collection<String> locations);
}
