package io.sinter.cluster.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a check of the tables in and below a namespace has found.
 *
 * @param failed the tables that could not be checked
 * @param warnings why tables may be missing
 */
public record NamespaceVerification(
    List<TableVerification> tables, List<Unchecked> failed, List<String> warnings) {

  /** A table that could not be checked. */
  public record Unchecked(@JsonUnwrapped TableName table, String reason) {}

  /** Asks for the check. A deep one reads every page. */
  @JsonInclude(NON_NULL)
  public record Request(
      @Nullable String catalog, @Nullable List<String> namespace, @Nullable Boolean deep) {}

  /** The check, once all tables have been examined. */
  public record Progress(
      @JsonInclude(NON_NULL) @Nullable NamespaceVerification result, long tablesExamined)
      implements SweepProgress<NamespaceVerification> {}
}
