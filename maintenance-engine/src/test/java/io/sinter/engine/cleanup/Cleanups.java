package io.sinter.engine.cleanup;

import static io.sinter.engine.Compactions.assertKeepsRows;
import static io.sinter.engine.Warehouse.appendFragments;

import io.sinter.engine.Compactions;
import io.sinter.engine.Outcome;
import io.sinter.engine.job.JobRunner;
import io.sinter.engine.plan.JobPlan;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.Layer;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.reach.Footprint;
import io.sinter.engine.storage.FrozenTable;
import io.sinter.engine.storage.LocalIO;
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
import java.util.List;
import java.util.Map;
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
  private Custody custody = Custody.alone();
  private Surroundings around = Surroundings.alone();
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

  public Cleanups with(Ledger ledger) {
    custody = new Custody(ledger, custody.protection());
    return this;
  }

  public Cleanups with(Custody.Source protection) {
    custody = new Custody(custody.ledger(), protection);
    return this;
  }

  public Cleanups with(Surroundings other) {
    around = other;
    return this;
  }

  public Cleanups beside(Table other) {
    return with(
        () ->
            new Protection(
                List.of(Footprint.ofTable("table " + other.name(), other)),
                References.NONE,
                List.of(),
                Set.of(),
                Set.of()));
  }

  public Cleanups at(Instant time) {
    return with(
        new Surroundings(
            around.journal(),
            around.gate(),
            around.progress(),
            around.groups(),
            Clock.fixed(time, ZoneOffset.UTC)));
  }

  public Cleanups after(Duration time) {
    return at(Instant.now().plus(time));
  }

  public Ledger ledger() {
    return custody.ledger();
  }

  public String log() {
    return String.join("\n", log);
  }

  public JobPlan preview(RunType type, String... settings) {
    return CLEANUP.plan(table, request(type, true, settings), custody, around.clock());
  }

  /** Unless the settings say otherwise, files are deleted at once. */
  public Outcome run(RunType type, String... settings) {
    return CLEANUP.run(
        table, request(type, true, settings), custody, around.withProgress(log::add));
  }

  public Outcome scheduled(RunType type, Layer... inherited) {
    table.refresh();
    List<Layer> layers = new ArrayList<>(List.of(inherited));
    layers.add(new Layer(table.name(), table.properties()));
    return CLEANUP.run(table, new Request(type, Policy.of(layers), false), custody, around);
  }

  /** Expires all that age alone would keep. */
  public Outcome expireAll() {
    return run(RunType.EXPIRE, "expire.older-than", "0s");
  }

  public Sweep.Result sweep() {
    return Sweep.run(table, custody, log::add, around.clock().instant());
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

  private Request request(RunType type, boolean byPerson, String... settings) {
    Map<String, String> run = new HashMap<>(Map.of("delete-delay", "0s"));
    for (int i = 0; i < settings.length; i += 2) {
      run.put(settings[i], settings[i + 1]);
    }
    table.refresh();
    return new Request(
        type,
        Policy.of(List.of(new Layer(table.name(), table.properties()), Layer.ofRun(run))),
        byPerson);
  }
}
