package io.sinter.cli.demo;

import io.sinter.engine.internal.cleanup.TableWarnings;
import io.sinter.engine.internal.policy.Units;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;

/** A streaming writer on Iceberg's own client, which remembers every row that it has written. */
final class DemoWriter {
  private static final int ROWS_PER_COMMIT = 50;
  private static final int KEYS = 2000;
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.required(2, "amount", Types.LongType.get()));
  private static final Schema KEY = SCHEMA.select("id");

  private final RESTCatalog catalog;
  private final TableIdentifier name;
  private final boolean upserts;
  private final Table table;
  private final Random random = new Random(1);
  private final List<Map<Long, Long>> batches = new ArrayList<>();
  private final Map<Long, Long> written = new HashMap<>();

  /** Creates the table, in place of the one that an earlier demo left. */
  DemoWriter(
      RESTCatalog catalog, TableIdentifier name, boolean upserts, Map<String, String> properties) {
    this.catalog = catalog;
    this.name = name;
    this.upserts = upserts;
    if (catalog.tableExists(name) && !catalog.loadTable(name).properties().containsKey(Demo.MARK)) {
      throw new IllegalArgumentException(
          "The data directory has a table %s that the demo did not create. Choose another directory with --data-dir."
              .formatted(name));
    }
    catalog.dropTable(name, false);
    this.table = catalog.createTable(name, SCHEMA, PartitionSpec.unpartitioned(), properties);
  }

  TableIdentifier name() {
    return name;
  }

  /** One small commit: an append, or as Flink upserts, with an equality delete of its keys. */
  synchronized void commit() {
    Map<Long, Long> batch = new TreeMap<>();
    while (batch.size() < ROWS_PER_COMMIT) {
      batch.put(
          (long) (upserts ? random.nextInt(KEYS) : written.size() + batch.size()),
          (long) random.nextInt(100_000));
    }
    try {
      DataFile data = data(batch);
      if (upserts) {
        table.newRowDelta().addRows(data).addDeletes(deletes(batch.keySet())).commit();
      } else {
        table.newFastAppend().appendFile(data).commit();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    written.putAll(batch);
    batches.add(batch);
  }

  synchronized void set(Map<String, String> properties) {
    UpdateProperties update = table.updateProperties();
    properties.forEach(update::set);
    update.commit();
  }

  /** Reads the table with Iceberg's own reader, and gives its rows, which must be those written. */
  synchronized int verifyRows() {
    return verify(catalog.loadTable(name), written);
  }

  /**
   * The same for a load of its readable view, which must have the rows of that snapshot of main.
   */
  synchronized int verifyRows(Table view, long source) {
    Table main = catalog.loadTable(name);
    long commits =
        SnapshotUtil.ancestorIds(main.snapshot(source), main::snapshot).stream()
            .filter(id -> !TableWarnings.looksWrittenBySinter(main.snapshot(id)))
            .count();
    Map<Long, Long> expected = new HashMap<>();
    batches.stream().limit(commits).forEach(expected::putAll);
    return verify(view, expected);
  }

  private int verify(Table loaded, Map<Long, Long> expected) {
    Map<Long, Long> missing = new HashMap<>(expected);
    try (CloseableIterable<Record> rows = IcebergGenerics.read(loaded).build()) {
      for (Record row : rows) {
        if (!missing.remove(row.get(0, Long.class), row.get(1, Long.class))) {
          throw new IllegalStateException(name + " has a row that it should not have: " + row);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (!missing.isEmpty()) {
      throw new IllegalStateException(name + " lacks " + Units.plural(missing.size(), "row") + ".");
    }
    return expected.size();
  }

  private DataFile data(Map<Long, Long> batch) throws IOException {
    DataWriter<Record> writer =
        FormatModelRegistry.dataWriteBuilder(FileFormat.PARQUET, Record.class, newFile())
            .schema(SCHEMA)
            .spec(table.spec())
            .build();
    try (writer) {
      batch.forEach(
          (id, amount) ->
              writer.write(GenericRecord.create(SCHEMA).copy("id", id, "amount", amount)));
    }
    return writer.toDataFile();
  }

  private DeleteFile deletes(Set<Long> ids) throws IOException {
    EqualityDeleteWriter<Record> writer =
        FormatModelRegistry.equalityDeleteWriteBuilder(FileFormat.PARQUET, Record.class, newFile())
            .schema(KEY)
            .spec(table.spec())
            .equalityFieldIds(1)
            .build();
    try (writer) {
      ids.forEach(id -> writer.write(GenericRecord.create(KEY).copy("id", id)));
    }
    return writer.toDeleteFile();
  }

  private EncryptedOutputFile newFile() {
    String location = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    return table.encryption().encrypt(table.io().newOutputFile(location));
  }
}
