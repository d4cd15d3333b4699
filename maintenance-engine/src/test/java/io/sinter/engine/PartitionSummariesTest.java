package io.sinter.engine;

import static io.sinter.engine.Compactions.assertSkipped;
import static io.sinter.engine.Compactions.assertSucceeded;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.RunType;
import io.sinter.testing.Rows;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ManifestEvaluator;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.NaNUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PartitionSummariesTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private static final List<Type.TypeID> ORDERED_AS_BYTES =
      List.of(Type.TypeID.UUID, Type.TypeID.FIXED, Type.TypeID.BINARY, Type.TypeID.STRING);

  @ParameterizedTest
  @MethodSource("io.sinter.engine.PartitionValues#all")
  @Tag("slow")
  void summariesHoldInTheOrdersOfJavaAndOfTheSpecification(PartitionValues column)
      throws Exception {
    Table table = column.table(WAREHOUSE, 2);

    for (RunType job : List.of(RunType.MANIFESTS, RunType.LITE)) {
      assertSucceeded(DroppedColumns.run(table, job));

      assertThat(Rows.ids(table)).hasSize(2 * column.values().size());
      for (ManifestFile manifest : table.currentSnapshot().dataManifests(table.io())) {
        try (var files = ManifestFiles.read(manifest, table.io(), table.specs())) {
          files.forEach(file -> assertCovers(table, manifest, file, column.type()));
        }
      }
    }
  }

  @Test
  void manifestsThatUuidsKeepApartAreNotMergedAgain() {
    Table table = PartitionValues.UUIDS.table(WAREHOUSE, 2);

    assertSucceeded(DroppedColumns.run(table, RunType.MANIFESTS));

    assertSkipped(DroppedColumns.run(table, RunType.MANIFESTS), "none is worth merging");
  }

  private static void assertCovers(Table table, ManifestFile manifest, DataFile file, Type type) {
    Object value = file.partition().get(0, Object.class);
    Expression filter =
        value == null
            ? Expressions.isNull("part")
            : NaNUtil.isNaN(value) ? Expressions.isNaN("part") : Expressions.equal("part", value);
    assertThat(ManifestEvaluator.forRowFilter(filter, table.spec(), true).eval(manifest)).isTrue();
    if (value != null && ORDERED_AS_BYTES.contains(type.typeId())) {
      ManifestFile.PartitionFieldSummary summary = manifest.partitions().get(0);
      List<ByteBuffer> ascending =
          List.of(
              summary.lowerBound(), Conversions.toByteBuffer(type, value), summary.upperBound());
      assertThat(ascending).isSortedAccordingTo(Comparators.unsignedBytes());
    }
  }
}
