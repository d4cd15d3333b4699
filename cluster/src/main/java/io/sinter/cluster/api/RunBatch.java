package io.sinter.cluster.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The runs that were started on the tables of a selection, and the tables without one. */
public record RunBatch(List<RunInfo> runs, List<LeftOut> leftOut, List<String> warnings) {
  /** A table that got no run. It is {@code broken} if the reason is a fault that needs a repair. */
  public record LeftOut(@JsonUnwrapped TableName table, String reason, boolean broken) {}

  /**
   * A request to start a run on each enabled table. The type is lite by default.
   *
   * @param all whether it is for every table in and below the namespace, as if each were named
   * @param settings policy keys for these runs alone; only with {@code all} or a plan
   * @param plan of a namespace's preview. Only the tables that had work there get a run
   */
  @JsonInclude(NON_NULL)
  public record Start(
      @Nullable String type,
      @Nullable String catalog,
      @Nullable List<String> namespace,
      @Nullable Boolean all,
      @Nullable Map<String, String> settings,
      @Nullable String plan) {
    public Start(
        @Nullable String type, @Nullable String catalog, @Nullable List<String> namespace) {
      this(type, catalog, namespace, null, null, null);
    }
  }
}
