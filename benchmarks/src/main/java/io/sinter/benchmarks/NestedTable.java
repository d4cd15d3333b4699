package io.sinter.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.sinter.testing.TableWriter;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** A wide, nested table of made-up rows, which is upserted by a string key. */
final class NestedTable {
  private static final int FILES = 100;
  private static final int UPSERT_COMMITS = 20;
  private static final int GROUPS = 10;

  /** With the field ids that a catalog gives a new table. */
  private static final Schema SCHEMA = TypeUtil.assignIncreasingFreshIds(schema());

  private NestedTable() {}

  static SampleTable upserted(BenchmarkEnvironment env, String name) {
    Report.progress("Writing %s", name);
    TableIdentifier id = TableIdentifier.of(BenchmarkEnvironment.NAMESPACE, name);
    TableWriter writer = new TableWriter(env.catalog.createTable(id, SCHEMA));
    long perFile = (long) (env.scale * 8000);
    SplittableRandom random = new SplittableRandom(1);
    for (long file = 0; file < FILES; file++) {
      writer.append(
          TableWriter.rows(file * perFile, (file + 1) * perFile, key -> row(key, random)));
    }
    for (int commit = 0; commit < UPSERT_COMMITS; commit++) {
      long[] keys = random.longs(perFile / 4, 0, FILES * perFile).distinct().toArray();
      writer.upsert(LongStream.of(keys).mapToObj(key -> row(key, random)).toList(), "key");
    }
    return new SampleTable(env, id);
  }

  /** A key, and ten times a struct of three fields, a list and a map: 61 columns in Parquet. */
  private static Schema schema() {
    PrimitiveIterator.OfInt ids = IntStream.iterate(1, id -> id + 1).iterator();
    List<Types.NestedField> fields = new ArrayList<>();
    fields.add(required(ids.nextInt(), "key", Types.StringType.get()));
    for (int group = 0; group < GROUPS; group++) {
      fields.add(
          optional(
              ids.nextInt(),
              "visit" + group,
              Types.StructType.of(
                  optional(ids.nextInt(), "page", Types.StringType.get()),
                  optional(ids.nextInt(), "time", Types.TimestampType.withZone()),
                  optional(ids.nextInt(), "spent", Types.DoubleType.get()))));
      fields.add(
          optional(
              ids.nextInt(),
              "tags" + group,
              Types.ListType.ofOptional(ids.nextInt(), Types.StringType.get())));
      fields.add(
          optional(
              ids.nextInt(),
              "counts" + group,
              Types.MapType.ofOptional(
                  ids.nextInt(), ids.nextInt(), Types.StringType.get(), Types.IntegerType.get())));
    }
    return new Schema(fields);
  }

  private static Record row(long key, SplittableRandom random) {
    Record row = GenericRecord.create(SCHEMA);
    row.set(0, UUID.nameUUIDFromBytes(Long.toString(key).getBytes(UTF_8)).toString());
    for (int column = 1; column < row.size(); column += 3) {
      Record visit = GenericRecord.create(SCHEMA.columns().get(column).type().asStructType());
      visit.set(0, "/catalogue/item/" + random.nextInt(5000));
      visit.set(
          1,
          Instant.ofEpochSecond(1_700_000_000 + key + random.nextInt(3600))
              .atOffset(ZoneOffset.UTC));
      visit.set(2, random.nextInt(10_000) / 100.0);
      row.set(column, random.nextInt(5) == 0 ? null : visit);
      row.set(
          column + 1,
          random.ints(random.nextInt(4), 0, 200).mapToObj(tag -> "tag-" + tag).toList());
      row.set(
          column + 2,
          random
              .ints(random.nextInt(3), 0, 20)
              .distinct()
              .boxed()
              .collect(Collectors.toMap(kind -> "kind-" + kind, kind -> random.nextInt(100))));
    }
    return row;
  }
}
