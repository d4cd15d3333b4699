package io.sinter.engine.internal.files;

import io.sinter.engine.internal.storage.FrozenTable;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot with all that makes pruning hard, in memory, and a plain model of it. The model
 * follows the table spec over the whole table, and shares no code with what it is compared to.
 */
final class RandomSnapshot {
  enum FileType {
    DATA,
    EQUALITY,
    VECTOR,
    ONE_FILE,
    SPANNING
  }

  /**
   * One listing. Its keys are from {@code low} to {@code low + 2}; {@code number} tells it apart.
   */
  record Listing(
      FileType type,
      String path,
      long number,
      int spec,
      List<@Nullable Object> values,
      long sequence,
      long low,
      Set<String> names) {
    boolean isBeside(Listing other) {
      return spec == other.spec && values.equals(other.values);
    }
  }

  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "ratio", Types.DoubleType.get()),
          Types.NestedField.optional(3, "tenant", Types.UUIDType.get()),
          Types.NestedField.optional(4, "region", Types.IntegerType.get()));

  /** By spec: none, a double, a UUID, an int whose column may be dropped, and a void field. */
  private static final List<List<@Nullable Object>> VALUES =
      List.of(
          List.of(),
          Arrays.asList(null, Double.NaN, 0.0, -0.0),
          Arrays.asList(null, new UUID(1, 1), new UUID(-1, 1)),
          Arrays.asList(null, 1, 2),
          Collections.singletonList(null));

  private static final Set<Integer> UNPARTITIONED = Set.of(0, 4);

  final List<Listing> data = new ArrayList<>();
  final List<Listing> deletes = new ArrayList<>();
  final FrozenTable table;
  final Snapshot snapshot;

  private final Random random;
  private final InMemoryFileIO io = new InMemoryFileIO();
  private final TableMetadata written = withSpecs();
  private final Set<String> positionFiles = new TreeSet<>();
  private long numbers;

  RandomSnapshot(Random random) throws IOException {
    this.random = random;
    for (int file = 0; file < 30; file++) {
      // One in ten has the path of an earlier one, mostly in another partition.
      String path = file > 0 && random.nextInt(10) == 0 ? pick(data).path() : "d" + file;
      data.add(listing(FileType.DATA, path, null, Set.of()));
    }
    for (int file = 0, count = random.nextInt(25); file < count; file++) {
      deletes.add(randomDeletes(file));
    }
    List<ManifestFile> honest = new ArrayList<>();
    for (List<Listing> listings : List.of(data, deletes)) {
      for (List<Listing> together :
          listings.stream()
              .collect(Collectors.groupingBy(one -> one.spec() * 2 + random.nextInt(2)))
              .values()) {
        honest.add(write(together));
      }
    }
    List<ManifestFile> manifests =
        honest.stream().map(one -> withFalseBounds(one, honest)).toList();
    this.snapshot =
        (Snapshot)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Snapshot.class},
                (self, method, arguments) ->
                    Map.of("allManifests", manifests).get(method.getName()));
    TableMetadata current = written.updatePartitionSpec(PartitionSpec.unpartitioned());
    this.table =
        new FrozenTable(
            "random",
            random.nextBoolean()
                ? current
                : current.updateSchema(new Schema(SCHEMA.columns().subList(0, 3))),
            io);
  }

  boolean applies(Listing deleting, Listing file) {
    return switch (deleting.type()) {
      case DATA -> false;
      case EQUALITY ->
          deleting.sequence() > file.sequence()
              && (UNPARTITIONED.contains(deleting.spec()) || deleting.isBeside(file))
              && Math.abs(deleting.low() - file.low()) <= 2;
      case VECTOR ->
          deleting.names().contains(file.path()) && deleting.sequence() >= file.sequence();
      case ONE_FILE, SPANNING ->
          deleting.names().contains(file.path())
              && deleting.sequence() >= file.sequence()
              && (deleting.type() == FileType.ONE_FILE || deleting.isBeside(file))
              && deletes.stream()
                  .noneMatch(one -> one.type() == FileType.VECTOR && applies(one, file));
    };
  }

  private Listing randomDeletes(int number) {
    Listing target = pick(data);
    Listing beside = random.nextInt(4) == 0 ? null : target;
    Set<String> one = Set.of(random.nextInt(8) == 0 ? "gone" : target.path());
    List<Listing> again = deletes.stream().filter(old -> old.type() != FileType.VECTOR).toList();
    return switch (random.nextInt(again.isEmpty() ? 5 : 6)) {
      case 0, 1 -> listing(FileType.EQUALITY, "e" + number, beside, Set.of());
      case 2 -> listing(FileType.VECTOR, "puffin" + random.nextInt(2), beside, one);
      case 3 -> listing(FileType.ONE_FILE, "p" + number, beside, one);
      case 4 ->
          listing(
              FileType.SPANNING,
              "s" + number,
              beside,
              new TreeSet<>(List.of("gone", target.path(), pick(data).path(), pick(data).path())));
      default -> {
        Listing old = pick(again);
        yield listing(old.type(), old.path(), beside, old.names());
      }
    };
  }

  private Listing listing(FileType type, String path, @Nullable Listing beside, Set<String> names) {
    int spec = beside == null ? random.nextInt(VALUES.size()) : beside.spec();
    List<@Nullable Object> values = new ArrayList<>();
    if (beside != null) {
      values = beside.values();
    } else if (spec == 0) {
      values = List.of();
    } else {
      values.add(pick(VALUES.get(spec)));
    }
    return new Listing(
        type, path, ++numbers, spec, values, 1 + random.nextInt(5), random.nextInt(12), names);
  }

  private <T extends @Nullable Object> T pick(List<T> among) {
    return among.get(random.nextInt(among.size()));
  }

  private ManifestFile write(List<Listing> listings) throws IOException {
    PartitionSpec spec = written.spec(listings.get(0).spec());
    OutputFile out = io.newOutputFile("m" + listings.get(0).number() + ".avro");
    if (listings.get(0).type() == FileType.DATA) {
      ManifestWriter<DataFile> writer = ManifestFiles.write(3, spec, out, 1L);
      try (writer) {
        for (Listing one : listings) {
          DataFile file =
              DataFiles.builder(spec)
                  .withPath(one.path())
                  .withFormat(FileFormat.PARQUET)
                  .withPartition(partition(spec, one))
                  .withFileSizeInBytes(one.number())
                  .withMetrics(keys(one))
                  .build();
          // An entry that is not live must shift no other's position.
          writer.delete(file, 1, 1L);
          writer.existing(file, 1, one.sequence(), one.sequence());
        }
      }
      return writer.toManifestFile();
    }
    ManifestWriter<DeleteFile> writer = ManifestFiles.writeDeleteManifest(3, spec, out, 1L);
    try (writer) {
      for (Listing one : listings) {
        writer.existing(deleteFile(spec, one), 1, one.sequence(), one.sequence());
      }
    }
    return writer.toManifestFile();
  }

  /** A delete file has its listing's number as a split offset, since its size must be true. */
  private DeleteFile deleteFile(PartitionSpec spec, Listing one) throws IOException {
    FileMetadata.Builder file =
        FileMetadata.deleteFileBuilder(spec)
            .ofPositionDeletes()
            .withPath(one.path())
            .withFormat(FileFormat.AVRO)
            .withPartition(partition(spec, one))
            .withFileSizeInBytes(1000);
    switch (one.type()) {
      case EQUALITY -> file.ofEqualityDeletes(1).withMetrics(keys(one));
      case VECTOR ->
          file.withFormat(FileFormat.PUFFIN)
              .withReferencedDataFile(one.names().iterator().next())
              .withContentOffset(one.number())
              .withContentSizeInBytes(1);
      case ONE_FILE -> file.withReferencedDataFile(one.names().iterator().next());
      default -> file.withFileSizeInBytes(writePositions(one));
    }
    return file.withRecordCount(one.type() == FileType.SPANNING ? one.names().size() : 1)
        .withSplitOffsets(List.of(one.number()))
        .build();
  }

  private long writePositions(Listing one) throws IOException {
    if (positionFiles.add(one.path())) {
      try (PositionDeleteWriter<Object> writer =
          Avro.writeDeletes(io.newOutputFile(one.path()))
              .withSpec(PartitionSpec.unpartitioned())
              .overwrite()
              .buildPositionWriter()) {
        one.names().forEach(name -> writer.write(PositionDelete.create().set(name, 0)));
      }
    }
    return io.newInputFile(one.path()).getLength();
  }

  /** Its partition bounds are missing, or those of another manifest. */
  private ManifestFile withFalseBounds(ManifestFile manifest, List<ManifestFile> others) {
    List<ManifestFile.PartitionFieldSummary> bounds =
        random.nextInt(3) == 0 ? null : pick(others).partitions();
    return (ManifestFile)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {ManifestFile.class},
            (self, method, arguments) ->
                method.getName().equals("partitions")
                    ? bounds
                    : method.invoke(manifest, arguments));
  }

  private static PartitionData partition(PartitionSpec spec, Listing one) {
    PartitionData partition = new PartitionData(spec.partitionType());
    if (!one.values().isEmpty()) {
      partition.set(0, one.values().get(0));
    }
    return partition;
  }

  private static Metrics keys(Listing one) {
    return new Metrics(
        3L,
        Map.of(),
        Map.of(1, 3L),
        Map.of(1, 0L),
        Map.of(),
        Map.of(1, Conversions.toByteBuffer(Types.LongType.get(), one.low())),
        Map.of(1, Conversions.toByteBuffer(Types.LongType.get(), one.low() + 2)));
  }

  private static TableMetadata withSpecs() {
    TableMetadata metadata =
        TableMetadata.newTableMetadata(
            SCHEMA, PartitionSpec.unpartitioned(), "table", Map.of("format-version", "3"));
    for (String field :
        List.of(
            "2, \"field-id\": 1000, \"name\": \"ratio\", \"transform\": \"identity\"",
            "3, \"field-id\": 1001, \"name\": \"tenant\", \"transform\": \"identity\"",
            "4, \"field-id\": 1002, \"name\": \"region\", \"transform\": \"identity\"",
            "2, \"field-id\": 1003, \"name\": \"nothing\", \"transform\": \"void\"")) {
      String json = "{\"spec-id\": 9, \"fields\": [{\"source-id\": " + field + "}]}";
      metadata = metadata.updatePartitionSpec(PartitionSpecParser.fromJson(SCHEMA, json));
    }
    return metadata;
  }
}
