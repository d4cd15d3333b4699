package io.sinter.engine.internal.protect;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.readable.ViewKeeper;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.ForwardingTableOperations;
import io.sinter.engine.internal.storage.LocalIO;
import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.testing.DiskIO;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.rest.RESTCatalog;

/** The nodes that keep the readable view in a simulation. They pass no gate, and they die. */
final class SimulatedView {
  private final Simulation simulation;
  private final List<Keeper> keepers = new ArrayList<>();

  SimulatedView(Simulation simulation) {
    this.simulation = simulation;
  }

  static long sourceOf(Snapshot view) {
    return Long.parseLong(
        view.summary().getOrDefault("sinter.readable-source", String.valueOf(view.snapshotId())));
  }

  static List<String> equalityDeletesIn(Table table, Snapshot snapshot) {
    List<String> found = new ArrayList<>();
    for (ManifestFile manifest : snapshot.deleteManifests(table.io())) {
      try (var files = ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
        for (DeleteFile file : files) {
          if (file.content() == FileContent.EQUALITY_DELETES) {
            found.add(file.location());
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return found;
  }

  void start() {
    keepers.add(new Keeper("view"));
    // A split cluster can have two.
    if (simulation.random.nextInt(4) == 0) {
      keepers.add(new Keeper("second view"));
    }
    keepers.forEach(simulation.scheduler::add);
  }

  /** Once all is quiet, one update must be enough to catch up. */
  void finish() {
    for (Keeper keeper : keepers) {
      keeper.quiet = true;
      keeper.update();
      Table table = simulation.table();
      assertThat(sourceOf(table.snapshot("sinter_readable")))
          .isEqualTo(table.currentSnapshot().snapshotId());
      keeper.keeper.close();
    }
  }

  private final class Keeper implements Runnable, InProcessCatalog.Wire {
    private final String name;
    private final RESTCatalog catalog = simulation.upstream.client(this, LocalIO.class);
    private ViewKeeper keeper = newKeeper();
    private boolean quiet;

    Keeper(String name) {
      this.name = name;
    }

    @Override
    public void run() {
      for (int done = 0; done < 10; done++) {
        try {
          update();
        } catch (Simulation.Death e) {
          simulation.saw("death of a view's keeper");
          keeper.close();
          keeper = newKeeper();
        } catch (RuntimeException e) {
          simulation.trace.add(name + " fails: " + Causes.describe(e));
          assertThat(Causes.describe(e))
              .as("why an update of the view failed")
              .containsPattern(
                  "No reply came|got in the way|Failed to open|does not exist|No such file");
        }
        simulation.scheduler.linger();
      }
    }

    void update() {
      Table table = catalog.loadTable(Simulation.NAME);
      keeper.update(
          simulation.planted == Simulation.Fault.VIEW_READS_WRONG_KEYS
              ? withMixedUpKeys(table)
              : table,
          RunContext.standalone());
    }

    @Override
    public void beforeLoad() {
      simulation.scheduler.pause();
    }

    @Override
    public CatalogResponse commit(List<CommitRequest> commits, boolean transaction) {
      Runnable accepted =
          () ->
              simulation.saw(
                  commits.get(0).snapshots().isEmpty() ? "view of main itself" : "converted view");
      if (quiet) {
        return simulation.apply(name, commits, accepted);
      }
      mayDie();
      CatalogResponse answer = simulation.send(name, commits, accepted);
      mayDie();
      return answer;
    }

    private void mayDie() {
      if (simulation.fault(15)) {
        throw new Simulation.Death();
      }
    }
  }

  private static ViewKeeper newKeeper() {
    return new ViewKeeper(new MemoryBudget(1 << 20), Path.of(System.getProperty("java.io.tmpdir")));
  }

  /** Every equality delete reads as the first of its format, where their lengths allow it. */
  private static Table withMixedUpKeys(Table table) {
    List<String> deletes =
        equalityDeletesIn(table, table.currentSnapshot()).stream()
            .filter(file -> file.endsWith(".avro"))
            .toList();
    FileIO io =
        new DiskIO() {
          @Override
          public InputFile newInputFile(String location) {
            return super.newInputFile(deletes.contains(location) ? deletes.get(0) : location);
          }
        };
    return new BaseTable(
        new ForwardingTableOperations(((BaseTable) table).operations()) {
          @Override
          public FileIO io() {
            return io;
          }
        },
        table.name());
  }
}
