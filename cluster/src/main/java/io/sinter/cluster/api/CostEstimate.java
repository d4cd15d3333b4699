package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.api.RunType;
import java.util.List;
import java.util.Locale;

/**
 * What the next automatic runs would do if a change of policy were saved.
 *
 * @param speeds what the times rest on, for each job that has work
 * @param warnings why tables may be missing
 */
public record CostEstimate(
    List<OfTable> tables, Cost total, List<Speed> speeds, List<String> warnings) {

  /** What the change means for a table. */
  public enum Impact {
    WORK,
    /** Its policy changes, and no job gets other work by that now. */
    NOTHING,
    /** It has these values already. */
    UNCHANGED,
    /** It, or a namespace nearer to it, has values of its own for the keys. */
    OVERRIDDEN,
    DISABLED,
    FAILED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** One table's part. {@code jobs} are those that have work. */
  public record OfTable(
      @JsonUnwrapped TableName table,
      Impact impact,
      List<RunType> jobs,
      Cost cost,
      List<String> notes) {}

  /**
   * An amount of work.
   *
   * @param rewrittenFiles data files that compactions would write anew
   * @param removedDeleteFiles delete files that compactions would take out of the table
   * @param deletedFiles files that cleanup would delete from storage
   * @param seconds of one run after the other
   */
  public record Cost(
      long partitions,
      long rewrittenFiles,
      long rewrittenBytes,
      long removedDeleteFiles,
      long deletedFiles,
      long deletedBytes,
      long expiredSnapshots,
      long removedRows,
      long seconds) {
    public static final Cost NONE = new Cost(0, 0, 0, 0, 0, 0, 0, 0, 0);

    public Cost plus(Cost other) {
      return new Cost(
          partitions + other.partitions,
          rewrittenFiles + other.rewrittenFiles,
          rewrittenBytes + other.rewrittenBytes,
          removedDeleteFiles + other.removedDeleteFiles,
          deletedFiles + other.deletedFiles,
          deletedBytes + other.deletedBytes,
          expiredSnapshots + other.expiredSnapshots,
          removedRows + other.removedRows,
          seconds + other.seconds);
    }
  }

  /**
   * How fast a job is taken to be.
   *
   * @param measuredRuns how many recent runs it was measured on; zero if it is the default
   */
  public record Speed(RunType type, int measuredRuns, String description) {}
}
