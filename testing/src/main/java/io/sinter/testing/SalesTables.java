package io.sinter.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Random;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;

/**
 * Tables in need of an order. Each file has a range of {@code id} of its own, and all have every
 * {@code customer} and every {@code store}, which run from 0 to 999.
 */
public final class SalesTables {
  public static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "customer", Types.IntegerType.get()),
          Types.NestedField.optional(3, "store", Types.IntegerType.get()),
          Types.NestedField.optional(4, "note", Types.StringType.get()));

  private static final int ROWS_PER_FILE = 1000;

  private SalesTables() {}

  /** Creates the namespace too. A file has about the target size. */
  public static Table create(RESTCatalog catalog, TableIdentifier name, int files) {
    if (!catalog.namespaceExists(name.namespace())) {
      catalog.createNamespace(name.namespace());
    }
    Table table =
        catalog.buildTable(name, SCHEMA).withProperty("sinter.target-file-size", "16KB").create();
    append(table, files);
    return table;
  }

  /** Fills an empty table of {@link #SCHEMA}, in one commit. */
  public static void append(Table table, int files) {
    Random random = new Random(1);
    TableWriter writer = new TableWriter(table);
    AppendFiles append = table.newAppend();
    for (long from = 0; from < (long) files * ROWS_PER_FILE; from += ROWS_PER_FILE) {
      writer
          .files()
          .data(rows(writer, from, from + ROWS_PER_FILE, random))
          .forEach(append::appendFile);
    }
    append.commit();
  }

  /** The rows of these ids. */
  public static List<Record> rows(TableWriter writer, long from, long to, Random random) {
    return TableWriter.rows(
        from,
        to,
        id ->
            writer.row(
                id,
                random.nextInt(1000),
                random.nextInt(1000),
                Long.toHexString(random.nextLong())));
  }

  /** Plans a scan so many times, and a REST client reports each. Gives the files that it opens. */
  public static int scan(Table table, Expression filter, int times) {
    table.refresh();
    int files = 0;
    for (int time = 0; time < times; time++) {
      files = 0;
      try (CloseableIterable<FileScanTask> tasks = table.newScan().filter(filter).planFiles()) {
        for (FileScanTask unused : tasks) {
          files++;
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return files;
  }
}
