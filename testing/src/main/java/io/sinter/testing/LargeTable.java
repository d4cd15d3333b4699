package io.sinter.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/**
 * A local table of very many files and snapshots, made in seconds. Its manifests and metadata are
 * written directly, and of its data files only the fragments exist. The history ends a week ago.
 */
public final class LargeTable {
  public static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "part", Types.IntegerType.get()),
          Types.NestedField.optional(3, "note", Types.StringType.get()));

  /** The rows of each file that is only listed. */
  public static final long LISTED_ROWS = 5_000_000;

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final long LISTED_BYTES = 512L << 20;

  private final int files;
  private final Map<String, String> properties = new HashMap<>();
  private int filesPerPartition;
  private int filesPerManifest = 5_000;
  private int fragments;
  private int snapshots;
  private int deletedPartitions;

  /** Unpartitioned, and in files of 512 MB, unless the other methods say otherwise. */
  public LargeTable(int files) {
    this.files = files;
  }

  /** Partitions it by {@code part}, which counts from 0 in the order of the files. */
  public LargeTable filesPerPartition(int count) {
    filesPerPartition = count;
    return this;
  }

  /** Each manifest is one append. */
  public LargeTable filesPerManifest(int count) {
    filesPerManifest = count;
    return this;
  }

  /** The first {@code count} files exist and hold one row each. Most of them are hard links. */
  public LargeTable fragments(int count) {
    fragments = count;
    return this;
  }

  /** Empty appends, each with a manifest list of its own, follow until there are this many. */
  public LargeTable snapshots(int count) {
    snapshots = count;
    return this;
  }

  /** A commit after the appends deletes the first {@code count} partitions, for expiry to find. */
  public LargeTable deletedPartitions(int count) {
    deletedPartitions = count;
    return this;
  }

  public LargeTable property(String key, String value) {
    properties.put(key, value);
    return this;
  }

  public Table create(Catalog catalog, TableIdentifier name) {
    PartitionSpec spec =
        filesPerPartition == 0
            ? PartitionSpec.unpartitioned()
            : PartitionSpec.builderFor(SCHEMA).identity("part").build();
    Table table = catalog.createTable(name, SCHEMA, spec, properties);
    Transaction commits = table.newTransaction();
    IntStream.range(0, (files + filesPerManifest - 1) / filesPerManifest)
        .parallel()
        .mapToObj(index -> writeManifest(table, index))
        .toList()
        .forEach(manifest -> commits.newFastAppend().appendManifest(manifest).commit());
    if (deletedPartitions > 0) {
      commits
          .newDelete()
          .deleteFromRowFilter(Expressions.lessThan("part", deletedPartitions))
          .commit();
    }
    commits.commitTransaction();
    table.refresh();
    String metadata = withHistory(Path.of(TableUtil.metadataFileLocation(table))).toString();
    catalog.dropTable(name, false);
    return catalog.registerTable(name, metadata);
  }

  /** A row of the table. */
  public static Record row(long id, int part) {
    return GenericRecord.create(SCHEMA).copy("id", id, "part", part, "note", "note " + id);
  }

  private ManifestFile writeManifest(Table table, int index) {
    String path = table.location() + "/metadata/" + UUID.randomUUID() + "-m0.avro";
    ManifestWriter<DataFile> writer =
        ManifestFiles.write(
            TableUtil.formatVersion(table), table.spec(), table.io().newOutputFile(path), null);
    SplittableRandom random = new SplittableRandom(index);
    Map<Integer, DataFile> originals = new HashMap<>();
    try (writer) {
      int end = Math.min(files, (index + 1) * filesPerManifest);
      for (int file = index * filesPerManifest; file < end; file++) {
        int part = filesPerPartition == 0 ? 0 : file / filesPerPartition;
        String name = "00000-0-" + new UUID(random.nextLong(), random.nextLong()) + "-1.parquet";
        if (file >= fragments) {
          writer.add(listed(table, part, name, file));
        } else if (originals.containsKey(part)) {
          DataFile original = originals.get(part);
          Path link = Path.of(original.location()).resolveSibling(name);
          Files.createLink(link, Path.of(original.location()));
          writer.add(
              DataFiles.builder(table.spec()).copy(original).withPath(link.toString()).build());
        } else {
          DataFile original = new ContentWriter(table).data(List.of(row(file, part))).get(0);
          originals.put(part, original);
          writer.add(original);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.toManifestFile();
  }

  private DataFile listed(Table table, int part, String name, int file) {
    DataFiles.Builder builder = DataFiles.builder(table.spec());
    String folder = "/data/";
    if (filesPerPartition > 0) {
      PartitionData partition = new PartitionData(table.spec().partitionType());
      partition.set(0, part);
      builder.withPartition(partition);
      folder += "part=" + part + "/";
    }
    return builder
        .withPath(table.location() + folder + name)
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(LISTED_BYTES + file)
        .withMetrics(
            new Metrics(
                LISTED_ROWS,
                Map.of(1, LISTED_BYTES / 4, 2, 100L, 3, LISTED_BYTES / 4 * 3),
                Map.of(1, LISTED_ROWS, 2, LISTED_ROWS, 3, LISTED_ROWS),
                Map.of(1, 0L, 2, 0L, 3, 0L),
                Map.of(),
                bounds(file * LISTED_ROWS, part),
                bounds((file + 1) * LISTED_ROWS - 1, part)))
        .build();
  }

  private static Map<Integer, ByteBuffer> bounds(long id, int part) {
    return Map.of(
        1, Conversions.toByteBuffer(Types.LongType.get(), id),
        2, Conversions.toByteBuffer(Types.IntegerType.get(), part),
        3, Conversions.toByteBuffer(Types.StringType.get(), "note " + id));
  }

  /** A copy of the metadata file, with the empty appends and a commit in each second. */
  private Path withHistory(Path file) {
    try {
      ObjectNode metadata = (ObjectNode) JSON.readTree(file.toFile());
      ArrayNode history = metadata.withArrayProperty("snapshots");
      SplittableRandom random = new SplittableRandom(files);
      while (history.size() < snapshots) {
        history.add(emptyAppend(history.get(history.size() - 1), random.nextLong(Long.MAX_VALUE)));
      }
      long time = System.currentTimeMillis() - Duration.ofDays(7).toMillis();
      ArrayNode log = metadata.putArray("snapshot-log");
      for (int index = 0; index < history.size(); index++) {
        long committed = time - (history.size() - index) * 1000L;
        ObjectNode snapshot = ((ObjectNode) history.get(index)).put("timestamp-ms", committed);
        log.addObject().put("timestamp-ms", committed).set("snapshot-id", id(snapshot));
      }
      JsonNode head = history.get(history.size() - 1);
      metadata.set("current-snapshot-id", id(head));
      metadata.set("last-sequence-number", head.get("sequence-number"));
      metadata.withObjectProperty("refs").withObjectProperty("main").set("snapshot-id", id(head));
      Path copy = file.resolveSibling("00002-" + UUID.randomUUID() + ".metadata.json");
      JSON.writeValue(copy.toFile(), metadata);
      return copy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ObjectNode emptyAppend(JsonNode parent, long id) throws IOException {
    Path list = Path.of(parent.get("manifest-list").asText());
    Path copy = list.resolveSibling("snap-" + id + "-1-" + UUID.randomUUID() + ".avro");
    ObjectNode snapshot = parent.deepCopy();
    snapshot.set("parent-snapshot-id", id(parent));
    snapshot
        .put("snapshot-id", id)
        .put("sequence-number", parent.get("sequence-number").asLong() + 1)
        .put("manifest-list", Files.copy(list, copy).toString());
    ObjectNode summary = snapshot.withObjectProperty("summary").put("operation", "append");
    summary.properties().removeIf(key -> key.getKey().matches("(added|deleted|removed)-.*"));
    return snapshot;
  }

  private static JsonNode id(JsonNode snapshot) {
    return snapshot.get("snapshot-id");
  }
}
