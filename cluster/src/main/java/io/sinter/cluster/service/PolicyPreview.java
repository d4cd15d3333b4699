package io.sinter.cluster.service;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.api.CostEstimate;
import io.sinter.cluster.api.SweepProgress;
import org.jspecify.annotations.Nullable;

/** Which places a change of policy would alter, and what it would cost. */
public record PolicyPreview(@JsonUnwrapped PolicyEditor.Outcome outcome, CostEstimate estimate) {
  /** The preview, once all tables have been examined. */
  public record Progress(@JsonInclude(NON_NULL) @Nullable PolicyPreview result, long tablesExamined)
      implements SweepProgress<PolicyPreview> {}
}
