package io.sinter.engine.internal.cleanup;

import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.TestWarehouse.appendFragments;

import io.sinter.engine.Compactions;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.ownership.CrossTableReferences;
import io.sinter.engine.internal.ownership.DeletionProtection;
import io.sinter.engine.internal.ownership.DeletionQueue;
import io.sinter.engine.internal.plan.JobPlan;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.plan.PastRuns;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.publish.CommitReceipt;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.RunJournal;
import io.sinter.engine.internal.reachable.TableFolders;
import io.sinter.engine.internal.rewrite.StagedWork;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.LocalIO;
import io.sinter.testing.TableFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;

/**
 * Runs cleanup jobs for tests, as a person starts them. Settings are policy keys and values in
 * turn.
 */
public final class Cleanups {
  private static final JobRunner CLEANUP = new JobRunner(Compactions.MERGER);

  private final Table table;
  private CleanupContext cleanup = CleanupContext.standalone();
  private RunContext context = RunContext.standalone();
  private PastRuns pastRuns = PastRuns.NONE;
  private final List<String> log = new ArrayList<>();

  private Cleanups(Table table) {
    this.table = table;
  }

  /** With Sinter's own access to local files, which can list them. */
  public static Cleanups of(Table table) {
    return of(table, new LocalIO());
  }

  public static Cleanups of(Table table, FileIO io) {
    TableOperations catalog = ((HasTableOperations) table).operations();
    Object operations =
        Proxy.newProxyInstance(
            Cleanups.class.getClassLoader(),
            new Class<?>[] {TableOperations.class},
            (self, method, arguments) -> {
              try {
                return method.getName().equals("io") ? io : method.invoke(catalog, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
    return new Cleanups(new BaseTable((TableOperations) operations, table.name()));
  }

  public Cleanups with(DeletionQueue queue) {
    cleanup = new CleanupContext(queue, cleanup.protection());
    return this;
  }

  public Cleanups with(CleanupContext.ProtectionSource protection) {
    cleanup = new CleanupContext(cleanup.queue(), protection);
    return this;
  }

  public Cleanups with(PastRuns other) {
    pastRuns = other;
    return this;
  }

  public Cleanups with(RunContext other) {
    context = other;
    return this;
  }

  public Cleanups beside(Table other) {
    return with(
        () ->
            new DeletionProtection(
                List.of(TableFolders.ofTable("table " + other.name(), other)),
                CrossTableReferences.NONE,
                List.of(),
                Set.of(),
                Set.of()));
  }

  public Cleanups at(Instant time) {
    return with(
        new RunContext(
            context.journal(),
            context.gate(),
            context.progress(),
            context.groupThreads(),
            Clock.fixed(time, ZoneOffset.UTC)));
  }

  public Cleanups after(Duration time) {
    return at(Instant.now().plus(time));
  }

  public DeletionQueue queue() {
    return cleanup.queue();
  }

  public String log() {
    return String.join("\n", log);
  }

  public JobPlan preview(RunType type, String... settings) {
    return CLEANUP.plan(table, request(type, true, settings), cleanup, context.clock());
  }

  /** Unless the settings say otherwise, files are deleted at once. */
  public Outcome run(RunType type, String... settings) {
    return CLEANUP.run(
        table, request(type, true, settings), cleanup, context.withProgress(log::add));
  }

  public Outcome scheduled(RunType type, PolicyLayer... inherited) {
    table.refresh();
    List<PolicyLayer> layers = new ArrayList<>(List.of(inherited));
    layers.add(new PolicyLayer(table.name(), table.properties()));
    return CLEANUP.run(table, new JobRequest(type, Policy.of(layers), false), cleanup, context);
  }

  /** Expires all that age alone would keep. */
  public Outcome expireAll() {
    return run(RunType.EXPIRE, "expire.older-than", "0s");
  }

  public FileDeleter.Result sweep() {
    return FileDeleter.deleteDue(table, cleanup, log::add, context.clock().instant());
  }

  /** Writes a file that nothing needs, at a path relative to the table. */
  public static String stray(Table table, String relative) {
    Path path = Path.of(table.location()).resolve(relative).normalize();
    try {
      Files.createDirectories(path.getParent());
      return Files.writeString(path, "stray").toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Makes every file under the table ten days old. */
  public static void age(Table table) throws IOException {
    for (String file : TableFiles.onDisk(table)) {
      Files.setLastModifiedTime(
          Path.of(file), FileTime.from(Instant.now().minus(Duration.ofDays(10))));
    }
  }

  /** Gives the table three appends, and a compaction of them. */
  static Table compacted(Table table) {
    appendFragments(table, "a", 0, 3);
    assertKeepsRows(table, RunType.LITE);
    return table;
  }

  static List<Long> snapshotIds(Table table) {
    table.refresh();
    return FrozenTable.of(table).metadata().snapshots().stream().map(Snapshot::snapshotId).toList();
  }

  private JobRequest request(RunType type, boolean byPerson, String... settings) {
    Map<String, String> run = new HashMap<>(Map.of("delete-delay", "0s"));
    for (int i = 0; i < settings.length; i += 2) {
      run.put(settings[i], settings[i + 1]);
    }
    table.refresh();
    return new JobRequest(
            type,
            Policy.of(
                List.of(new PolicyLayer(table.name(), table.properties()), PolicyLayer.ofRun(run))),
            byPerson)
        .withPastRuns(pastRuns);
  }

  /** Adds what the journal of an unfinished run needs. */
  public static DeletionProtection protecting(DeletionProtection base, RunJournal journal) {
    Set<String> files = new HashSet<>(base.claimed());
    Set<Long> snapshots = new HashSet<>(base.plannedOn());
    files.addAll(journal.unusedFiles());
    for (StagedWork work : journal.pending()) {
      files.addAll(work.files());
      snapshots.add(work.origin().snapshotId());
    }
    for (CommitReceipt receipt : journal.openReceipts()) {
      files.addAll(receipt.files());
      Optional.ofNullable(receipt.parentId()).ifPresent(snapshots::add);
    }
    return new DeletionProtection(
        base.neighbours(), base.references(), base.warehouses(), files, snapshots);
  }
}
