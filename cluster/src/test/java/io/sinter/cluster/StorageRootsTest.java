package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.store.Run;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.storage.StorageIO;
import io.sinter.testing.DiskIO;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No job reads, writes or deletes outside a catalog's storage roots. */
class StorageRootsTest extends NodeFixture {
  private static final Map<String, String> AT_ONCE =
      Map.of("expire.older-than", "0s", "orphans.older-than", "1s", "delete-delay", "0s");

  @Test
  void byDefaultOnlyTheStoreThatHoldsTheMetadataIsUsed() {
    Table table = create("t", 2);
    table.newAppend().appendFile(entry("lake://payroll/2030.parquet")).commit();

    assertThat(run("t", RunType.FULL).reason())
        .contains("lake://payroll/2030.parquet", "storage-roots");
    assertThat(TableFiles.data(table)).hasSize(2);

    SmallFileTables.append(table, 2);
    table.updateProperties().set("write.data.path", "lake://payroll").commit();
    assertThat(run("t", RunType.FULL).reason()).contains("outside the catalog's storage roots");
  }

  @ParameterizedTest
  @ValueSource(strings = {"outside", "warehouse2", "warehouse/../outside", "warehouse/link"})
  void nothingIsReadWrittenOrDeletedOutsideNamedRoots(String path) throws IOException {
    Files.createDirectories(folder.resolve("warehouse"));
    Files.createSymbolicLink(
        folder.resolve("warehouse/link"), Files.createDirectory(folder.resolve("outside")));
    Table table = create("t", 2, "write.data.path", folder.resolve(path).toString());
    Set<String> written = TableFiles.locations(TableFiles.data(table));
    table.updateProperties().remove("write.data.path").commit();
    SmallFileTables.append(table, 2);
    allow(DiskIO.class.getName(), folder.resolve("warehouse"));

    run("t", RunType.FULL);
    assertThat(TableFiles.locations(TableFiles.data(table))).containsAll(written).hasSize(3);

    SmallFileTables.append(table, 1);
    table.updateProperties().set("write.data.path", folder.resolve(path).toString()).commit();
    assertThat(run("t", RunType.FULL).reason()).contains("outside the catalog's storage roots");
    assertThat(folder.resolve(path).toFile().list()).hasSize(2);

    table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    assertThat(run("t", RunType.EXPIRE).result().counts().get("deleted-files")).isPositive();
    assertThat(written).allMatch(file -> new File(file).exists());
  }

  @Test
  void namingAFolderOpensIt() {
    Table table = create("t", 2, "write.data.path", folder.resolve("outside").toString());
    allow(StorageIO.class.getName(), folder.resolve("warehouse"), folder.resolve("outside"));

    run("t", RunType.FULL);
    run("t", RunType.EXPIRE);

    assertThat(folder.resolve("outside").toFile().list()).hasSize(1);
    assertThat(Rows.ids(table)).containsExactly(0L, 1L);
  }

  @Test
  void tableOutsideTheRootsIsLeftAloneAndStillProtectsWhatItNames() throws IOException {
    Table inside = create("inside", 2);
    Table outside =
        client
            .buildTable(name("outside").identifier(), inside.schema())
            .withLocation(folder.resolve("outside").toString())
            .create();
    outside.newAppend().appendFile(TableFiles.data(inside).get(0)).commit();
    Path orphan =
        Files.writeString(
            Files.createDirectories(folder.resolve("outside/data")).resolve("a"), "old");
    allow(StorageIO.class.getName(), folder.resolve("warehouse"));

    assertThat(run("outside", RunType.ORPHANS).reason()).contains("storage roots");
    run("inside", RunType.FULL);
    assertThat(run("inside", RunType.EXPIRE).result().counts().get("deleted-files")).isPositive();

    assertThat(orphan).exists();
    assertThat(TableFiles.missing(outside)).isEmpty();
  }

  private void allow(String io, Path... roots) {
    CatalogSettings plain = CatalogSettings.of(CATALOG, upstream.uri());
    catalogs.put(
        new CatalogSettings(
            CATALOG,
            plain.uri(),
            Map.of("io-impl", io),
            plain.policy(),
            Stream.of(roots).map(Path::toString).toList(),
            plain.fixedPolicy()),
        properties -> {});
  }

  private Run run(String table, RunType type) {
    return ended(node.runs().start(name(table), type, Run.Trigger.MANUAL, AT_ONCE));
  }

  private static DataFile entry(String location) {
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(location)
        .withFileSizeInBytes(500)
        .withRecordCount(1)
        .build();
  }
}
