package io.sinter.engine.internal.repair;

import io.sinter.engine.Compactions;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.plan.PlannedRemovals;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.storage.Json;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;

/** Previews and runs repairs of one table. A flag is a key without its prefix. */
record Repairs(Table table, Map<String, String> settings) {
  private static final JobRunner RUNNER = new JobRunner(Compactions.MERGER);

  static Repairs of(Table table, String... flags) {
    Map<String, String> settings = new HashMap<>();
    for (String flag : flags) {
      String[] parts = flag.split("=", 2);
      settings.put("repair." + parts[0], parts.length == 1 ? "true" : parts[1]);
    }
    return new Repairs(table, settings);
  }

  JobPlan preview() {
    return RUNNER.plan(table, request(), CleanupContext.standalone(), Clock.systemUTC());
  }

  /** With no plan. */
  Outcome force() {
    return RUNNER.run(table, request(), CleanupContext.standalone(), RunContext.standalone());
  }

  Outcome confirm(JobPlan plan) {
    return confirm(plan, RunContext.standalone());
  }

  Outcome confirm(JobPlan plan, RunContext context) {
    PlannedRemovals stored = Json.read(Json.write(plan.removals()), PlannedRemovals.class);
    return RUNNER.run(table, request().withConfirmed(stored), CleanupContext.standalone(), context);
  }

  Outcome previewAndConfirm() {
    return confirm(preview());
  }

  private JobRequest request() {
    return new JobRequest(RepairJob.TYPE, Policy.of(List.of(PolicyLayer.ofRun(settings))), true);
  }
}
