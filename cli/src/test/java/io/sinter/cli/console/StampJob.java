package io.sinter.cli.console;

import io.sinter.engine.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.job.Job;
import io.sinter.engine.job.JobContext;
import io.sinter.engine.plan.JobPlan;
import io.sinter.engine.policy.JobDescriptor;
import io.sinter.engine.policy.Key;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.publish.Proposal;
import io.sinter.engine.publish.Receipt;
import io.sinter.engine.snapshot.Edit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A job that Sinter does not ship. It keeps a note in the summary of a table's newest snapshot. */
public final class StampJob implements Job {
  private static final Key<String> NOTE =
      new Key<>("stamp.note", String.class, String::strip, "seen");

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
        ? JobPlan.nothing(ReasonCode.NO_WORK, "The note is there.")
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
                new Proposal.Draft(
                    writer.write(head.table(), "main", "replace", head.manifests(), summary),
                    new Edit(),
                    Receipt.Effect.KEEPS_ROWS,
                    List.of(),
                    List.of(),
                    0)));
    return Outcome.success(Map.of("notes", 1L));
  }
}
