package io.sinter.cli;

import io.sinter.cli.server.Server;
import io.sinter.cluster.Node;
import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.internal.plan.ActiveRefusals;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.testing.TableWriter;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;

/** Ways for a table to come by refused files. */
public final class RefusedFileTables {
  private RefusedFileTables() {}

  /**
   * Three good files with the ids 0 to 2, and one that stores the date column {@code day} as text.
   */
  public static DataFile createWithTextForADate(RESTCatalog catalog, TableIdentifier name) {
    Types.NestedField id = Types.NestedField.required(1, "id", Types.LongType.get());
    catalog.createNamespace(name.namespace());
    Table table =
        catalog.createTable(
            name, new Schema(id, Types.NestedField.optional(2, "day", Types.DateType.get())));
    TableWriter writer = new TableWriter(table);
    LongStream.range(0, 3).forEach(row -> writer.append(writer.row(row, LocalDate.EPOCH)));
    Schema stored = new Schema(id, Types.NestedField.optional(2, "day", Types.StringType.get()));
    Record row = GenericRecord.create(stored).copy("id", 3L, "day", "next Tuesday");
    DataFile written = writer.files().data(List.of(row)).get(0);
    // Bounds that are text would be taken for dates.
    DataFile bad = written.copyWithoutStats();
    table.newAppend().appendFile(bad).commit();
    return bad;
  }

  /** Records refusals as a run does, whatever the files hold. */
  public static void record(Server server, Table table, List<DataFile> files, String problem) {
    Node node = server.node();
    ActiveRefusals refusals =
        new ActiveRefusals(
            node.jobs().runner().fileCache().ofHead(FrozenTable.of(table)),
            node.store().refusals().of(TableId.of("default", table)));
    files.forEach(
        file ->
            refusals.add(new RefusedFileException(file, RefusedFile.Cause.VALUE, problem, null)));
  }
}
