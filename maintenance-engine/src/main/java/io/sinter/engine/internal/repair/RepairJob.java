package io.sinter.engine.internal.repair;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.Job;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.UnsupportedFeatures;
import io.sinter.engine.internal.policy.JobDescriptor;
import io.sinter.engine.internal.policy.PolicyKey;
import io.sinter.engine.internal.policy.Units;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Corrects the entries of main's current snapshot, and gives up its lost files. Only a run that
 * confirms a preview gives anything up.
 */
public final class RepairJob implements Job {
  public static final RunType TYPE = RunType.named("repair");

  static final PolicyKey<Boolean> DEEP = flag("repair.deep");
  static final PolicyKey<String> ONLY =
      PolicyKey.ofRun("repair.only", String.class, String::strip, "");
  static final PolicyKey<Boolean> DROP_DAMAGED = flag("repair.drop-damaged");
  static final PolicyKey<Boolean> UNDELETE = flag("repair.undelete");
  static final PolicyKey<Boolean> ALLOW_ALL_MISSING = flag("repair.allow-all-missing");

  @Override
  public JobDescriptor descriptor() {
    return new JobDescriptor(
        TYPE,
        "Repair",
        "Repair",
        "Corrects wrong sizes and row counts in manifests, and gives up files that are lost.",
        Set.of(JobDescriptor.Effect.ADDS_SNAPSHOTS, JobDescriptor.Effect.REMOVES_ROWS),
        false,
        null,
        List.of(DEEP, ONLY, DROP_DAMAGED, UNDELETE, ALLOW_ALL_MISSING),
        List.of(
            new JobDescriptor.Input(ONLY.name(), "Only these files", "The start of a location"),
            input(DEEP, "Read every page"),
            input(DROP_DAMAGED, "Give up damaged files"),
            input(UNDELETE, "Let deleted rows come back"),
            input(ALLOW_ALL_MISSING, "A whole directory is really gone")));
  }

  @Override
  public JobPlan plan(JobContext context) {
    SnapshotFiles head = context.refresh();
    return checkPreconditions(head)
        .orElseGet(
            () ->
                RepairPlan.of(head, FaultSurvey.of(head, context), context.request())
                    .preview(context.now()));
  }

  @Override
  public Outcome run(JobContext context) {
    SnapshotFiles surveyed = context.refresh();
    Optional<JobPlan> obstacle = checkPreconditions(surveyed);
    if (obstacle.isPresent()) {
      return obstacle.get().outcome();
    }
    FaultSurvey survey = FaultSurvey.of(surveyed, context);
    // The survey can take hours, in which writers may have removed some of its files.
    RepairPlan plan = RepairPlan.of(context.refresh(), survey, context.request());
    JobPlan preview = plan.preview(context.now());
    preview.warnings().forEach(context.progress()::log);
    if (!preview.hasWork()) {
      return preview.outcome();
    }
    Map<String, Long> done = new LinkedHashMap<>();
    if (plan.corrections() > 0) {
      CorrectionProposal proposal = new CorrectionProposal(survey, context);
      context.publish(proposal).ifPresent(receipt -> done.put("corrected", proposal.corrected()));
    }
    if (!plan.losses().isEmpty() && context.request().confirmed() != null) {
      LossProposal proposal = new LossProposal(survey, context);
      context.publish(proposal).ifPresent(receipt -> done.putAll(proposal.counts()));
    }
    return outcome(survey, done, context).withCounts(done);
  }

  /** A run succeeds only if the table has none of the faults that it found. */
  private static Outcome outcome(FaultSurvey survey, Map<String, Long> done, JobContext context) {
    RepairPlan rest =
        RepairPlan.of(
            context.refresh(), survey.withoutReturned(context.table()), context.request());
    String sofar = done.isEmpty() ? "" : "Repaired a part. ";
    if (!rest.losses().isEmpty()) {
      return Outcome.failed(
          ReasonCode.REFUSED,
          sofar
              + "To go on would %s. That takes the plan of a preview: preview the repair, and confirm that preview."
                  .formatted(rest.losses().describe()));
    } else if (!rest.left().isEmpty()) {
      return Outcome.failed(ReasonCode.REFUSED, sofar + rest.describeLeft());
    } else if (!done.isEmpty() && (survey.partial() || !survey.manifests().isEmpty())) {
      return Outcome.success(done)
          .withStatus(
              Outcome.Status.SUCCESS,
              ReasonCode.INPUT_LIMIT,
              "Not all files were checked. Preview the repair again.");
    }
    return done.isEmpty()
        ? Outcome.skipped(ReasonCode.NO_WORK, "The files are back, or have left the table.")
        : Outcome.success(done);
  }

  private static Optional<JobPlan> checkPreconditions(SnapshotFiles head) {
    if (head.snapshot() == null) {
      return Optional.of(JobPlan.noWork(ReasonCode.NO_WORK, "The table has no snapshot."));
    }
    return UnsupportedFeatures.whyNotWritable(head.table())
        .map(why -> JobPlan.noWork(ReasonCode.UNSUPPORTED, why));
  }

  private static PolicyKey<Boolean> flag(String name) {
    return PolicyKey.ofRun(name, Boolean.class, Units::parseBoolean, "false");
  }

  /** How a message advises a flag. The console's fields and the command's preview name its key. */
  static String spell(PolicyKey<Boolean> flag) {
    return flag.name() + "=true";
  }

  private static JobDescriptor.Input input(PolicyKey<Boolean> flag, String label) {
    return new JobDescriptor.Input(flag.name(), label, flag.name() + ": true or false");
  }
}
