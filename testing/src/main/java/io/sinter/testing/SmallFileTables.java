package io.sinter.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.PropertyUtil;

/** Tables in need of compaction: one column {@code id}, and a file for each row. */
public final class SmallFileTables {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));

  private SmallFileTables() {}

  /** Every read of the file then fails, and yet it is neither missing nor known to be damaged. */
  public static void makeUnreadable(DataFile file) {
    Path path = Path.of(DiskIO.path(file.location()));
    try {
      Files.delete(path);
      Files.createDirectory(path);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Creates the namespace too. {@code properties} are keys and values by turns. */
  public static Table create(
      RESTCatalog catalog, TableIdentifier name, int files, String... properties) {
    Catalog.TableBuilder builder = builder(catalog, name);
    for (int i = 0; i < properties.length; i += 2) {
      builder.withProperty(properties[i], properties[i + 1]);
    }
    Table table = builder.create();
    if (files > 0) {
      append(table, files);
    }
    return table;
  }

  /** A table with two files in each partition, so that Full has as many groups. */
  public static Table partitioned(RESTCatalog catalog, TableIdentifier name, int partitions) {
    Table table =
        builder(catalog, name)
            .withPartitionSpec(PartitionSpec.builderFor(SCHEMA).truncate("id", 2).build())
            .create();
    append(table, 2 * partitions);
    return table;
  }

  /** Adds the next ids, counted from 0, in one commit. */
  public static void append(Table table, int files) {
    table.refresh();
    Snapshot head = table.currentSnapshot();
    long next =
        head == null
            ? 0
            : PropertyUtil.propertyAsLong(head.summary(), SnapshotSummary.TOTAL_RECORDS_PROP, 0);
    TableWriter writer = new TableWriter(table);
    AppendFiles append = table.newAppend();
    for (long id = next; id < next + files; id++) {
      writer.files().data(List.of(writer.row(id))).forEach(append::appendFile);
    }
    append.commit();
  }

  /** What a table holds after so many files were added. */
  public static List<Long> ids(int files) {
    return LongStream.range(0, files).boxed().toList();
  }

  private static Catalog.TableBuilder builder(RESTCatalog catalog, TableIdentifier name) {
    if (!catalog.namespaceExists(name.namespace())) {
      catalog.createNamespace(name.namespace());
    }
    return catalog.buildTable(name, SCHEMA);
  }
}
