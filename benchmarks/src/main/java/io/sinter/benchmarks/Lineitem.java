package io.sinter.benchmarks;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.sinter.testing.ContentWriter;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/** TPC-H's lineitem, from Trino's generator, laid out in the ways that call for compaction. */
final class Lineitem {
  static final int UPSERT_COMMITS = 100;
  static final int PARTITIONS = 24;

  private static final int MAX_COMMITS = 100;
  private static final int UPSERT_EVERY_NTH_ROW = 30;
  private static final Types.DecimalType MONEY = Types.DecimalType.of(15, 2);
  private static final Schema SCHEMA =
      new Schema(
          required(1, "l_orderkey", Types.LongType.get()),
          optional(2, "l_partkey", Types.LongType.get()),
          optional(3, "l_suppkey", Types.LongType.get()),
          required(4, "l_linenumber", Types.IntegerType.get()),
          optional(5, "l_quantity", MONEY),
          optional(6, "l_extendedprice", MONEY),
          optional(7, "l_discount", MONEY),
          optional(8, "l_tax", MONEY),
          optional(9, "l_returnflag", Types.StringType.get()),
          optional(10, "l_linestatus", Types.StringType.get()),
          optional(11, "l_shipdate", Types.DateType.get()),
          optional(12, "l_commitdate", Types.DateType.get()),
          optional(13, "l_receiptdate", Types.DateType.get()),
          optional(14, "l_shipinstruct", Types.StringType.get()),
          optional(15, "l_shipmode", Types.StringType.get()),
          optional(16, "l_comment", Types.StringType.get()));

  private Lineitem() {}

  static Table create(Catalog catalog, TableIdentifier name, Map<String, String> properties) {
    return catalog.createTable(name, SCHEMA, PartitionSpec.unpartitioned(), properties);
  }

  /** That many files, in up to a hundred commits. */
  static SampleTable inFiles(BenchmarkEnvironment env, String name, double scale, int files) {
    Report.progress("Writing %s", name);
    TableIdentifier id = TableIdentifier.of(BenchmarkEnvironment.NAMESPACE, name);
    Table table = create(env.catalog, id, Map.of());
    ContentWriter writer = new ContentWriter(table);
    IntFunction<DataFile> write = part -> writer.data(part(scale, part, files)).get(0);
    List<DataFile> written = IntStream.range(0, files).parallel().mapToObj(write).toList();
    int perCommit = Math.max(1, files / MAX_COMMITS);
    for (int from = 0; from < files; from += perCommit) {
      AppendFiles append = table.newFastAppend();
      written.subList(from, Math.min(files, from + perCommit)).forEach(append::appendFile);
      append.commit();
    }
    return new SampleTable(env, id);
  }

  /** As {@link #inFiles}, with a sort order that has nothing to do with the order of the rows. */
  static SampleTable toSort(BenchmarkEnvironment env, String name, double scale, int files) {
    TableIdentifier id = inFiles(env, name, scale, files).name;
    env.catalog.loadTable(id).replaceSortOrder().asc("l_shipdate").asc("l_partkey").commit();
    return new SampleTable(env, id);
  }

  /** Buckets of the order key, with twenty files in each. */
  static SampleTable partitioned(BenchmarkEnvironment env, String name) {
    Report.progress("Writing %s", name);
    TableIdentifier id = TableIdentifier.of(BenchmarkEnvironment.NAMESPACE, name);
    PartitionSpec spec = PartitionSpec.builderFor(SCHEMA).bucket("l_orderkey", PARTITIONS).build();
    TableWriter writer = new TableWriter(env.catalog.createTable(id, SCHEMA, spec));
    IntStream.range(0, 20).forEach(part -> writer.append(part(env.scale, part, 20)));
    return new SampleTable(env, id);
  }

  /** Four files, then commits that each replace rows from all over the table, as Flink's do. */
  static SampleTable upserted(BenchmarkEnvironment env, String name) {
    TableIdentifier id = inFiles(env, name, env.scale, 4).name;
    Random random = new Random(1);
    Map<Integer, List<Record>> commits =
        rows(env.scale, 0, 1)
            .filter(row -> random.nextInt(UPSERT_EVERY_NTH_ROW) == 0)
            .collect(Collectors.groupingBy(row -> random.nextInt(UPSERT_COMMITS)));
    Table table = env.catalog.loadTable(id);
    // The four stand for large files, which Lite leaves. At this scale it would take them for
    // small.
    long smallFileSize = SampleTable.bytes(TableFiles.data(table)) / 8;
    table.updateProperties().set("sinter.small-file-size", String.valueOf(smallFileSize)).commit();
    TableWriter writer = new TableWriter(table);
    for (List<Record> rows : commits.values()) {
      rows.forEach(row -> row.setField("l_linestatus", "U"));
      writer.upsert(rows, "l_orderkey", "l_linenumber");
    }
    return new SampleTable(env, id);
  }

  static List<Record> part(double scale, int part, int parts) {
    return rows(scale, part, parts).toList();
  }

  private static Stream<Record> rows(double scale, int part, int parts) {
    GenericRecord blank = GenericRecord.create(SCHEMA);
    return StreamSupport.stream(new LineItemGenerator(scale, part + 1, parts).spliterator(), false)
        .map(item -> fill(blank.copy(), item));
  }

  private static Record fill(Record row, LineItem item) {
    Object[] values = {
      item.getOrderKey(),
      item.getPartKey(),
      item.getSupplierKey(),
      item.getLineNumber(),
      BigDecimal.valueOf(item.getQuantity() * 100, 2),
      BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
      BigDecimal.valueOf(item.getDiscountPercent(), 2),
      BigDecimal.valueOf(item.getTaxPercent(), 2),
      item.getReturnFlag(),
      item.getStatus(),
      LocalDate.ofEpochDay(item.getShipDate()),
      LocalDate.ofEpochDay(item.getCommitDate()),
      LocalDate.ofEpochDay(item.getReceiptDate()),
      item.getShipInstructions(),
      item.getShipMode(),
      item.getComment()
    };
    for (int column = 0; column < values.length; column++) {
      row.set(column, values[column]);
    }
    return row;
  }
}
