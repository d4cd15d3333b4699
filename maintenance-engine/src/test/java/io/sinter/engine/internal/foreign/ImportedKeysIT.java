package io.sinter.engine.internal.foreign;

import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.LITE;
import static io.sinter.engine.internal.foreign.Schemas.field;
import static io.sinter.engine.internal.foreign.StoredColumn.column;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.testing.TableFiles;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An equality delete matches by value, however either file stores the key. */
class ImportedKeysIT {
  @RegisterExtension static final ImportFixture IMPORTS = new ImportFixture();

  /** The last key matches the row that stays only if one of the two forms is misread. */
  @ParameterizedTest(name = "{0} {2}, deleted by {3}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          PARQUET | long | uint32 | int64  | 3000000000 | 4294967295 | -1
          PARQUET | long | int64  | uint32 | 3000000000 | -1         | 4294967295
          PARQUET | int  | uint64 | int8   | 7          | 255        | -1
          ORC     | long | int8   | uint32 | 7          | -1         | 4294967295
          PARQUET | decimal(9,2) | decimal(20,4) | decimal(9,2) as integer | 1.25 | 0.01 | 1.00
          PARQUET | timestamp | int96[us] | timestamp[ms] | 1969-12-31T23:59:59.999 | 1970-01-02 | 1972-09-27
          PARQUET | timestamp | timestamp[ns] | date32     | 1969-12-31 | 1970-01-02   | 1972-09-27
          PARQUET | time      | time64[ns]    | time32[ms] | 12:00:00   | 00:00:00.001 | 00:00:01
          PARQUET | string    | binary        | null       | null       | 0x           | null
          """)
  void deletesTheRowWithAnEqualValue(
      FileFormat format,
      String type,
      String form,
      String deleteForm,
      String goes,
      String stays,
      String lookalike) {
    List<StoredColumn> keys = List.of(column("code", form, goes + " " + stays));
    List<String> rest = IMPORTS.rowsOf(IMPORTS.write(1, column("code", form, stays)));
    for (RunType run : List.of(LITE, FULL)) {
      ImportedTable table = table(type).register(List.of(IMPORTS.write(format, 0, keys, Map.of())));
      table.deleteKeys(column("code", deleteForm, goes + " " + lookalike));

      assertSucceeded(table.run(run));

      assertThat(TableFiles.equalityDeletes(table.table())).isEmpty();
      assertThat(table.rows()).as("after %s", run).isEqualTo(rest);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"lite", "full"})
  void deleteStaysForADataFileWhoseKeysDoNotConvert(RunType type) {
    ImportedTable table = table("long");
    String unfit = IMPORTS.write(0, column("code", "uint64", "18446744073709551615 7"));
    StoredColumn fit = column("code", "int64", "-1 8");
    table.register(List.of(unfit, IMPORTS.write(2, fit), IMPORTS.write(2, fit)));
    String delete = table.deleteKeys(column("code", "int64", "-1 7"));

    Outcome outcome = table.run(type);

    assertSucceeded(outcome);
    assertThat(outcome.reason()).contains(unfit, "code", "uint64", "long");
    assertThat(TableFiles.locations(TableFiles.equalityDeletes(table.table())))
        .containsExactly(delete);
    // These rows are read without equality deletes, which leaves the 7 of the refused file.
    String rest = IMPORTS.write(3, column("code", "int64", "8"));
    assertThat(table.rows()).isEqualTo(IMPORTS.rowsOf(unfit, rest, rest));
  }

  @ParameterizedTest
  @ValueSource(strings = {"lite", "full"})
  void deleteFileWhoseKeysDoNotConvertIsRefusedAndDeletesNothing(RunType type) {
    ImportedTable table = table("long");
    String data = IMPORTS.write(0, column("code", "int64", "-1 7"));
    table.register(List.of(data));
    String delete = table.deleteKeys(column("code", "uint64", "18446744073709551615 7"));

    assertSkipped(table.run(type), delete);

    assertThat(table.refused()).map(RefusedFile::location).containsExactly(delete);
    assertThat(TableFiles.locations(TableFiles.deletes(table.table()))).containsExactly(delete);
    assertThat(table.liveFiles()).containsExactly(data);
  }

  @Test
  void deleteFileWithNoFieldIdsIsRefused() {
    ImportedTable table = table("long");
    String data = IMPORTS.write(0, column("code", "int64", "-1 7"));
    table.register(List.of(data));
    String delete = table.deleteKeys(column("code", "int64", "7"), Map.of());

    assertSkipped(table.run(FULL), delete + ": it is a delete file with no field ids");

    assertThat(table.liveFiles()).containsExactly(data);
  }

  private static ImportedTable table(String type) {
    return IMPORTS.table(Schemas.withId(field("code", type))).withNameMapping();
  }
}
