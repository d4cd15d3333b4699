package io.sinter.cluster.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.internal.reads.LayoutAdvice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether another row order would speed up the named table's scans.
 *
 * @param pause describes the pause that keeps Full from starting, if there is one
 */
public record TableAdvice(
    @JsonUnwrapped TableName table, @JsonUnwrapped LayoutAdvice advice, @Nullable String pause) {
  /** The tables that have a suggestion, the most scanned first. */
  public record Survey(List<TableAdvice> advice, int tablesExamined, List<String> warnings) {}

  /**
   * A request to give a table the suggested order.
   *
   * @param layout the suggestion that the caller saw; null accepts any
   * @param rewrite whether to start Full, which is the default
   */
  @JsonInclude(NON_NULL)
  public record Apply(@Nullable String layout, @Nullable Boolean rewrite) {}

  /** The order that a table was given, and the Full that rewrites it, if one started. */
  public record Applied(
      @JsonUnwrapped TableName table,
      String layout,
      @Nullable RunInfo run,
      List<String> warnings) {}
}
