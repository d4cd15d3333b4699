package io.sinter.engine.internal.repair;

import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.storage.MemoryBudget;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.Table;

/**
 * Whether every file of every kept snapshot exists with its recorded size.
 *
 * @param deep whether every page of the data and delete files was read too
 * @param files how many were checked; those that an unreadable manifest names cannot be
 * @param problems up to 10,000, the gravest first and then in the order of their locations
 * @param moreProblems how many others there are
 */
public record FileVerification(
    boolean deep, int snapshots, long files, long bytes, List<Problem> problems, int moreProblems) {

  /** The snapshots that need a file, from the gravest. The names are served as JSON. */
  public enum Affects {
    /** The current snapshot of main. */
    CURRENT,
    /** The snapshot of another branch or a tag. */
    REFS,
    /** Only snapshots that no branch or tag names. */
    HISTORY;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * A file that is missing, differs from its entry or cannot be read.
   *
   * @param refs the branches and tags whose own snapshots need it
   */
  public record Problem(
      String location, String problem, FileFault.Kind kind, Affects affects, List<String> refs) {}

  /** Checks the table as it is now. A file that an expiry has freed meanwhile is no problem. */
  public static FileVerification verify(Table table) {
    return verify(table, false, MemoryBudget.ofHeap(), RunProgress.SILENT);
  }

  /** The same, where {@code progress} is told of the files and bytes that have been checked. */
  public static FileVerification verify(
      Table table, boolean deep, MemoryBudget memory, RunProgress progress) {
    return TableVerifier.verify(table, deep, memory, progress);
  }
}
