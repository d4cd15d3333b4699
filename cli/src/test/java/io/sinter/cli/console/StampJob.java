package io.sinter.cli.console;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.job.Job;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.policy.JobDescriptor;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.SnapshotProposal;
import io.sinter.engine.internal.snapshot.SnapshotEdit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A job that Sinter does not ship. It keeps a note in the summary of a table's newest snapshot. */
public final class StampJob implements Job {
  private static final PolicyKey<String> NOTE =
      new PolicyKey<>("stamp.note", String.class, String::strip, "seen");

  @Override
  public JobDescriptor descriptor() {
    return new JobDescriptor(
        RunType.named("stamp"),
        "Stamp",
        "Stamp the table",
        "Writes a note into a new snapshot.",
        Set.of(JobDescriptor.Effect.ADDS_SNAPSHOTS),
        false,
        "* * * * *",
        List.of(NOTE),
        List.of(new JobDescriptor.Input(NOTE.name(), "Note", "Any text")));
  }

  @Override
  public JobPlan plan(JobContext context) {
    String note = context.request().policy().get(NOTE);
    return note.equals(context.refresh().snapshot().summary().get("note"))
        ? JobPlan.noWork(ReasonCode.NO_WORK, "The note is there.")
        : new JobPlan(null, "Would note " + note + ".", Map.of(), List.of(), List.of());
  }

  @Override
  public Outcome run(JobContext context) {
    JobPlan plan = plan(context);
    if (!plan.hasWork()) {
      return plan.outcome();
    }
    Map<String, String> summary = new HashMap<>(context.snapshotProperties());
    summary.put("note", context.request().policy().get(NOTE));
    context.publish(
        (head, writer, deletes) ->
            Optional.of(
                new SnapshotProposal.Draft(
                    writer.write(head.table(), "main", "replace", head.manifests(), summary),
                    new SnapshotEdit(),
                    CommitReceipt.Effect.KEEPS_ROWS,
                    List.of(),
                    List.of(),
                    0)));
    return Outcome.success(Map.of("notes", 1L));
  }
}
