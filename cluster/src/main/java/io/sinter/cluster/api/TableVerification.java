package io.sinter.cluster.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.internal.repair.FileVerification;
import org.jspecify.annotations.Nullable;

/** What a check of one table's files has found. */
public record TableVerification(
    @JsonUnwrapped TableName table, @JsonUnwrapped FileVerification result) {

  /** Asks for a check in the background. A deep one reads every page. */
  public record Request(@Nullable Boolean deep) {}

  /** How far such a check has come, with its result once it has ended. */
  public record Progress(
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable TableVerification verification,
      long filesChecked,
      long bytesChecked) {}
}
