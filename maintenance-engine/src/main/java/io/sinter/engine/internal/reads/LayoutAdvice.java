package io.sinter.engine.internal.reads;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Whether another order of rows would serve a table's scans, and why.
 *
 * @param scans how many it rests on, the older ones counting less
 * @param unprunedShare the share of them that filter only on columns whose bounds do not prune
 * @param suggestion null if there is none, for the reason in the summary
 * @param awaitsFull whether the table has the order that its scans need, and Full has yet to sort
 *     it
 */
public record LayoutAdvice(
    String summary,
    long scans,
    double unprunedShare,
    List<Evidence> columns,
    @Nullable Suggestion suggestion,
    boolean awaitsFull) {
  /** What a filter on a column does for a scan today. */
  public enum Pruning {
    /** The table is partitioned by it. */
    PARTITIONS,
    BOUNDS,
    /** The files' ranges overlap, which an order would fix. */
    NONE,
    /**
     * The table's {@code write.metadata.metrics} properties keep no bounds for it, or too short
     * ones.
     */
    NO_BOUNDS,
    UNSORTABLE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** {@code overlap} is the share of pairs of files whose ranges meet, where that matters. */
  public record Evidence(
      @JsonUnwrapped FilterColumn column, Pruning pruning, @Nullable Double overlap) {}

  /**
   * An order to give the table.
   *
   * @param layout such as {@code sort(a)} or {@code zorder(a,b)}
   * @param effects what else applying it changes
   */
  public record Suggestion(
      String layout, List<String> columns, Cost cost, Estimate estimate, List<String> effects) {}

  /** What the Full that follows has to rewrite. */
  public record Cost(long dataFiles, long bytes, int partitions) {}

  /**
   * What it should come to.
   *
   * @param dataFiles those of the table afterwards
   * @param shareOpened the share of them that a filter on one value of one column opens
   */
  public record Estimate(long dataFiles, double shareOpened) {}
}
