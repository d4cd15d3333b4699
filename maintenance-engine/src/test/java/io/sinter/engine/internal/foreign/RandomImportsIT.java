package io.sinter.engine.internal.foreign;

import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.LITE;
import static io.sinter.engine.api.RunType.MEDIUM;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFile.Cause;
import io.sinter.testing.TableFiles;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * PyArrow and DuckDB write random files with random options. Every kind of run must keep their
 * values, and refuse just the files that the table's types cannot hold.
 *
 * <p>{@code -Dseeds=500} tries more tables, and {@code -Dfirst-seed=N -Dseeds=1} repeats one.
 */
class RandomImportsIT {
  @RegisterExtension static final ImportFixture IMPORTS = new ImportFixture();

  /** {@code importable} asks for files that PyIceberg imports, with its own bounds and counts. */
  record DrawnTable(
      int version,
      boolean importable,
      String schema,
      Map<String, String> properties,
      String sort) {}

  record DrawnFiles(boolean fieldIds, List<DrawnFile> files) {}

  /**
   * @param written the writer, its options and the Arrow schema
   * @param unfitColumns the columns for which the file may be refused
   * @param mustBeRefused false if only deleted rows are unfit
   */
  record DrawnFile(
      String path,
      String written,
      long rows,
      List<Long> deleted,
      List<String> unfitColumns,
      boolean mustBeRefused) {}

  static LongStream seeds() {
    long first = Long.getLong("first-seed", 0);
    return LongStream.range(first, first + Long.getLong("seeds", 25));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void everyRunKeepsTheValuesOrNamesTheFileThatItRefuses(long seed) {
    DrawnTable drawn = IMPORTS.python().call(DrawnTable.class, "random_schemas.table", seed);
    ImportedTable table = IMPORTS.table(drawn.version(), SchemaParser.fromJson(drawn.schema()));
    String schema = SchemaParser.toJson(table.table().schema());
    DrawnFiles files =
        IMPORTS
            .python()
            .call(
                DrawnFiles.class,
                "random_files.write",
                seed,
                schema,
                drawn.importable(),
                IMPORTS.newPath());
    load(table, files);
    // Only now, because Iceberg cannot write the delete files in every codec.
    UpdateProperties properties = table.table().updateProperties();
    drawn.properties().forEach(properties::set);
    properties.commit();
    Runs runs = new Runs(seed, table, files.files());

    runs.check("Lite", LITE);
    runs.check("Medium", MEDIUM);
    runs.check("Full", FULL);

    int order = sort(table.table(), drawn.sort());
    assertThat(runs.check("a sorted Full", FULL)).map(DataFile::sortOrderId).containsOnly(order);

    table.table().replaceSortOrder().commit();
    table.table().updateSpec().addField(Expressions.bucket("id", 2)).commit();
    assertThat(runs.check("Full into another spec", FULL)).map(DataFile::specId).containsOnly(1);
  }

  private static int sort(Table table, String column) {
    table.replaceSortOrder().desc(column).commit();
    return table.sortOrder().orderId();
  }

  private static void load(ImportedTable table, DrawnFiles drawn) {
    table.withNameMapping().addOrRegister(drawn.files().stream().map(DrawnFile::path).toList());
    if (drawn.fieldIds()) {
      table.table().updateProperties().remove(TableProperties.DEFAULT_NAME_MAPPING).commit();
    }
    drawn.files().stream()
        .filter(file -> !file.deleted().isEmpty())
        .forEach(file -> table.deletePositions(file.path(), file.deleted()));
  }

  /** Lets each run begin from the files as they were imported. */
  private static final class Runs {
    private final long seed;
    private final ImportedTable table;
    private final List<DrawnFile> files;
    private final long start;
    private final List<String> rows;

    Runs(long seed, ImportedTable table, List<DrawnFile> files) {
      this.seed = seed;
      this.table = table;
      this.files = files;
      this.start = table.table().currentSnapshot().snapshotId();
      this.rows = table.rows();
      assertThat((long) rows.size())
          .as("the rows imported with seed %d", seed)
          .isEqualTo(files.stream().mapToLong(file -> file.rows() - file.deleted().size()).sum());
    }

    /** Gives the files that the run wrote. */
    List<DataFile> check(String name, RunType type) {
      table.table().manageSnapshots().setCurrentSnapshot(start).commit();
      try {
        Outcome outcome = table.run(type);
        assertSucceeded(outcome);
        assertRefusalsRight(type, outcome);
        assertSameRows(table.rows());
        table.assertOutputsSound();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            "Seed %d, %s: %s%n%s%n%s"
                .formatted(seed, name, e.getMessage(), table.table().schema(), files),
            e);
      }
      List<String> imports = table.liveImports();
      return TableFiles.data(table.table()).stream()
          .filter(file -> !imports.contains(file.location()))
          .toList();
    }

    private void assertRefusalsRight(RunType type, Outcome outcome) {
      List<String> live = table.liveImports();
      for (DrawnFile file : files) {
        RefusedFile refusal =
            table.refused().stream()
                .filter(refused -> refused.location().equals(file.path()))
                .findAny()
                .orElse(null);
        if (refusal != null) {
          assertThat(file.unfitColumns()).as("grounds for: %s", refusal.reason()).isNotEmpty();
          assertThat(refusal.cause()).as(refusal.reason()).isIn(Cause.TYPE, Cause.VALUE);
          assertThat(refusal.reason())
              .contains(file.path())
              .containsAnyOf(file.unfitColumns().toArray(String[]::new));
          assertThat(live).contains(file.path());
        } else if (live.contains(file.path())) {
          // Lite does not read a file that is larger than all smaller ones together.
          assertThat(type == LITE && !file.unfitColumns().isEmpty())
              .as("%s was left with no refusal", file.path())
              .isTrue();
        } else {
          assertThat(file.mustBeRefused())
              .as("%s was rewritten though unfit", file.path())
              .isFalse();
        }
      }
      if (!table.refused().isEmpty()) {
        assertThat(outcome.reason())
            .containsAnyOf(
                table.refused().stream().map(RefusedFile::location).toArray(String[]::new));
      }
    }

    /** Shows the first difference, and not thousands of rows. */
    private void assertSameRows(List<String> now) {
      for (int i = 0; i < Math.min(rows.size(), now.size()); i++) {
        assertThat(now.get(i)).isEqualTo(rows.get(i));
      }
      assertThat(now.size()).as("the number of rows").isEqualTo(rows.size());
    }
  }
}
