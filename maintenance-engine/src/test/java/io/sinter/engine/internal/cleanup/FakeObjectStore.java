package io.sinter.engine.internal.cleanup;

import io.sinter.engine.TestWarehouse;
import io.sinter.engine.internal.storage.LocalIO;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileInfo;

/**
 * Local files, and an object store whose listing is computed and whose deletions are only noted.
 */
final class FakeObjectStore extends LocalIO {
  final Set<String> deleted = ConcurrentHashMap.newKeySet();
  String denied = "";

  private final int size;
  private final transient IntFunction<FileInfo> objects;

  FakeObjectStore(int size, IntFunction<FileInfo> objects) {
    this.size = size;
    this.objects = objects;
  }

  static FakeObjectStore empty() {
    return new FakeObjectStore(0, file -> null);
  }

  static DataFile dataFile(String location) {
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(location)
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(1)
        .withRecordCount(1)
        .build();
  }

  /**
   * A table for which a catalog could have chosen {@code s3://bucket/t}, and whose metadata is
   * under a local folder.
   */
  static Table tableIn(Catalog catalog, String name, Path folder) {
    return catalog
        .buildTable(TableIdentifier.of(name, "bucket", "t"), TestWarehouse.SCHEMA)
        .withLocation("s3://bucket/t")
        .withProperty("write.metadata.path", folder.resolve(name).toString())
        .create();
  }

  /** Such a table, which needs one file. */
  static Table tableWith(TestWarehouse warehouse, String liveFile) {
    Table table = tableIn(warehouse.catalog(), warehouse.newName().name(), warehouse.folder());
    table.newAppend().appendFile(dataFile(liveFile)).commit();
    return table;
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return handles(prefix)
        ? super.listPrefix(prefix)
        : () -> IntStream.range(0, size).mapToObj(objects).iterator();
  }

  @Override
  public void deleteFile(String location) {
    if (location.equals(denied)) {
      throw new UncheckedIOException(new IOException("Access denied"));
    }
    deleted.add(location);
  }
}
