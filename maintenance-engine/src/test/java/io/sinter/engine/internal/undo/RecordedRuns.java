package io.sinter.engine.internal.undo;

import io.sinter.engine.Compactions;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.SnapshotFilesCache;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.plan.PastRuns;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.MemoryRunJournal;
import io.sinter.engine.internal.publish.RunContext;
import java.time.Clock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

/** Runs jobs on one table, and remembers them as a state store does. */
public final class RecordedRuns implements PastRuns {
  public static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "day", Types.DateType.get()),
          Types.NestedField.optional(3, "part", Types.StringType.get()),
          Types.NestedField.optional(4, "text", Types.StringType.get()));

  private final Table table;
  private final Supplier<MemoryRunJournal> newJournal;
  private final Map<String, RunType> types = new LinkedHashMap<>();
  private final Map<String, MemoryRunJournal> journals = new HashMap<>();
  private final Set<RunType> paused = new HashSet<>();
  private JobRunner runner = new JobRunner(Compactions.MERGER);
  private final Set<Long> rowMapsExpired = new HashSet<>();

  public RecordedRuns(Table table) {
    this(table, MemoryRunJournal::new);
  }

  public RecordedRuns(Table table, Supplier<MemoryRunJournal> newJournal) {
    this.table = table;
    this.newJournal = newJournal;
  }

  /** Gives the id of the run, which must succeed. Settings are keys and values in turn. */
  public String run(RunType type, String... settings) {
    String id = UUID.randomUUID().toString();
    Compactions.assertSucceeded(run(id, type, RunContext.standalone(), settings));
    return id;
  }

  /** Removes the rows that are more than 30 days old. */
  public String retention() {
    return run(RunType.RETENTION, "retention.column", "day", "retention.keep", "30d");
  }

  public Outcome undo(String run, String... settings) {
    return undo(run, RunContext.standalone(), settings);
  }

  Outcome undo(String run, RunContext context, String... settings) {
    return run(UUID.randomUUID().toString(), UndoJob.TYPE, context, naming(run, settings));
  }

  JobPlan preview(String run, String... settings) {
    return runner.plan(
        table,
        request(UndoJob.TYPE, naming(run, settings)),
        CleanupContext.standalone(),
        Clock.systemUTC());
  }

  /** Records a run of a job that this test does not do. */
  String pretend(RunType type) {
    String id = UUID.randomUUID().toString();
    types.put(id, type);
    return id;
  }

  void batchFiles(int files) {
    runner = new JobRunner(new SnapshotFilesCache(files), Compactions.MERGER);
  }

  void expireRowMaps() {
    commits().values().forEach(commit -> rowMapsOf(commit).forEach(table.io()::deleteFile));
    rowMapsExpired.addAll(commits().keySet());
  }

  public Set<RunType> paused() {
    return paused;
  }

  private List<CommitReceipt> receipts() {
    return journals.values().stream().flatMap(journal -> journal.receipts().stream()).toList();
  }

  @Override
  public Optional<RunType> typeOf(String runId) {
    return Optional.ofNullable(types.get(runId));
  }

  @Override
  public boolean hasRunSince(RunType type, String runId) {
    return types.keySet().stream()
        .dropWhile(id -> !id.equals(runId))
        .anyMatch(id -> types.get(id) == type);
  }

  /** Only a pretended run was started by no person. */
  @Override
  public boolean hasManualRunSince(RunType type, String runId) {
    return types.keySet().stream()
        .dropWhile(id -> !id.equals(runId))
        .anyMatch(id -> types.get(id) == type && journals.containsKey(id));
  }

  @Override
  public Map<Long, Commit> commits() {
    Map<Long, Commit> all = new HashMap<>();
    journals.forEach(
        (id, journal) -> {
          for (CommitReceipt receipt : journal.receipts()) {
            all.put(
                receipt.snapshotId(), new Commit(receipt.snapshotId(), id, types.get(id), true));
          }
        });
    return all;
  }

  @Override
  public List<String> rowMapsOf(Commit commit) {
    return receipts().stream()
        .filter(receipt -> receipt.snapshotId() == commit.snapshotId())
        .filter(receipt -> !rowMapsExpired.contains(receipt.snapshotId()))
        .flatMap(receipt -> receipt.rowMaps().stream())
        .toList();
  }

  @Override
  public boolean pause(List<RunType> jobs, String reason) {
    return paused.addAll(jobs);
  }

  @Override
  public void resume(List<RunType> jobs) {
    jobs.forEach(paused::remove);
  }

  Outcome run(String id, RunType type, RunContext context, String... settings) {
    MemoryRunJournal journal = newJournal.get();
    types.put(id, type);
    journals.put(id, journal);
    return runner.run(
        table, request(type, settings), CleanupContext.standalone(), context.withJournal(journal));
  }

  private JobRequest request(RunType type, String... settings) {
    table.refresh();
    Map<String, String> given = new HashMap<>();
    for (int i = 0; i < settings.length; i += 2) {
      given.put(settings[i], settings[i + 1]);
    }
    PolicyLayer own = new PolicyLayer(table.name(), table.properties());
    return new JobRequest(type, Policy.of(List.of(own, PolicyLayer.ofRun(given))), true)
        .withPastRuns(this);
  }

  private static String[] naming(String run, String... settings) {
    return Stream.concat(Stream.of("undo.run", run), Stream.of(settings)).toArray(String[]::new);
  }
}
