package io.sinter.engine.internal.cleanup;

import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.plan.MetadataIds;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.reachable.ReachableFiles;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.Parallel;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SortField;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/**
 * Finds the schemas and partition specs that nothing in a table needs. It remembers what it has
 * read, so asking again about a newer version costs only the new snapshots.
 */
final class MetadataUsage {
  private static final int BATCH = 16;

  private final RunProgress progress;
  private final Map<Long, Set<Integer>> specsBySnapshot = new ConcurrentHashMap<>();
  private final Map<Long, Set<Set<Integer>>> keysBySnapshot = new ConcurrentHashMap<>();
  private final Map<String, Set<Set<Integer>>> keysByManifest = new ConcurrentHashMap<>();

  MetadataUsage(RunProgress progress) {
    this.progress = progress;
  }

  /**
   * Those that the metadata alone does not show to be in use. Catalogs give the highest id plus one
   * to the next schema or spec, so the highest stays and no id ever has two meanings.
   */
  static MetadataIds unnamed(TableMetadata table, List<Snapshot> retained) {
    MetadataIds all = MetadataIds.allOf(table);
    Set<Integer> schemas = new HashSet<>(all.schemas());
    schemas.remove(table.currentSchemaId());
    schemas.remove(Collections.max(all.schemas()));
    retained.forEach(snapshot -> schemas.remove(snapshot.schemaId()));
    Set<Integer> specs = new HashSet<>(all.specs());
    specs.remove(table.defaultSpecId());
    specs.remove(Collections.max(all.specs()));
    return MetadataIds.of(schemas, specs);
  }

  /** Those of the candidates that can go together, if these snapshots stay. */
  MetadataIds unused(FrozenTable table, List<Snapshot> retained, MetadataIds candidates) {
    MetadataIds unnamed = candidates.alsoIn(unnamed(table.metadata(), retained));
    Set<Integer> specs = new HashSet<>(unnamed.specs());
    for (int from = 0; from < retained.size() && !specs.isEmpty(); from += BATCH) {
      readBatch(retained, from, snapshot -> specsOf(table, snapshot)).forEach(specs::removeAll);
    }
    Set<Integer> schemas = new HashSet<>(unnamed.schemas());
    List<Schema> newestFirst =
        table.metadata().schemas().stream()
            .sorted(Comparator.comparingInt(Schema::schemaId).reversed())
            .toList();
    if (table.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING)) {
      keepFormerNames(table.schema(), newestFirst, schemas);
    }
    Set<Integer> dropped = new HashSet<>();
    newestFirst.stream()
        .filter(schema -> schemas.contains(schema.schemaId()))
        .forEach(schema -> dropped.addAll(schema.idToName().keySet()));
    dropped.removeAll(table.schema().idToName().keySet());
    if (!dropped.isEmpty()) {
      for (Set<Integer> columns : namedColumns(table, retained, specs, dropped)) {
        if (!Collections.disjoint(columns, dropped)) {
          keepNewestWith(columns, newestFirst, schemas);
          columns.forEach(id -> keepNewestWith(Set.of(id), newestFirst, schemas));
        }
      }
    }
    return MetadataIds.of(schemas, specs);
  }

  /** The newest schema has a column in its widest type, in which every older file can be read. */
  private static void keepNewestWith(
      Set<Integer> columns, List<Schema> newestFirst, Set<Integer> going) {
    newestFirst.stream()
        .filter(schema -> schema.idToName().keySet().containsAll(columns))
        .findFirst()
        .ifPresent(schema -> going.remove(schema.schemaId()));
  }

  /**
   * An imported file can hold a column under a former name that the mapping lacks. Only by that
   * name does a rewrite know to leave the file alone, rather than write nulls for the column.
   */
  private static void keepFormerNames(
      Schema current, List<Schema> newestFirst, Set<Integer> going) {
    Set<Map.Entry<Integer, String>> known = new HashSet<>(current.idToName().entrySet());
    for (Schema schema : newestFirst) {
      Map<Integer, String> names = new HashMap<>(schema.idToName());
      names.keySet().retainAll(current.idToName().keySet());
      if (known.addAll(names.entrySet())) {
        going.remove(schema.schemaId());
      }
    }
  }

  /** The columns that something names by id alone. Those of one set are looked up together. */
  private Set<Set<Integer>> namedColumns(
      FrozenTable table, List<Snapshot> retained, Set<Integer> goingSpecs, Set<Integer> dropped) {
    TableMetadata metadata = table.metadata();
    Set<Long> snapshots = ReachableFiles.ids(retained);
    Set<Set<Integer>> named = new HashSet<>();
    Stream.of(
            metadata.specs().stream()
                .filter(spec -> !goingSpecs.contains(spec.specId()))
                .flatMap(spec -> spec.fields().stream())
                .map(PartitionField::sourceId),
            metadata.sortOrders().stream()
                .flatMap(order -> order.fields().stream())
                .map(SortField::sourceId),
            metadata.statisticsFiles().stream()
                .filter(file -> snapshots.contains(file.snapshotId()))
                .flatMap(file -> file.blobMetadata().stream())
                .flatMap(blob -> blob.fields().stream()),
            // A rewrite takes such an id in a file for a stranger's, unless a schema has it.
            dropped.stream().filter(id -> id <= 0))
        .flatMap(ids -> ids)
        .forEach(id -> named.add(Set.of(id)));
    for (int from = 0; from < retained.size(); from += BATCH) {
      readBatch(retained, from, snapshot -> equalityKeysOf(table, snapshot)).forEach(named::addAll);
    }
    return named;
  }

  private <T> List<T> readBatch(List<Snapshot> snapshots, int from, Function<Snapshot, T> read) {
    progress.checkpoint();
    return Parallel.map(snapshots.subList(from, Math.min(from + BATCH, snapshots.size())), read);
  }

  /** A manifest without a live entry counts too, since readers look up its spec to open it. */
  private Set<Integer> specsOf(FrozenTable table, Snapshot snapshot) {
    return specsBySnapshot.computeIfAbsent(
        snapshot.snapshotId(),
        id ->
            manifests(table, snapshot).stream()
                .map(ManifestFile::partitionSpecId)
                .collect(Collectors.toSet()));
  }

  private Set<Set<Integer>> equalityKeysOf(FrozenTable table, Snapshot snapshot) {
    return keysBySnapshot.computeIfAbsent(
        snapshot.snapshotId(),
        id ->
            manifests(table, snapshot).stream()
                .filter(manifest -> manifest.content() == ManifestContent.DELETES)
                .flatMap(manifest -> equalityKeysOf(table, manifest).stream())
                .collect(Collectors.toSet()));
  }

  private Set<Set<Integer>> equalityKeysOf(FrozenTable table, ManifestFile manifest) {
    return keysByManifest.computeIfAbsent(
        manifest.path(),
        path -> {
          Set<Set<Integer>> keys = new HashSet<>();
          LiveManifestEntries.forEachLiveWithoutStats(
              table,
              manifest,
              file -> {
                if (file.equalityFieldIds() != null) {
                  keys.add(Set.copyOf(file.equalityFieldIds()));
                }
              });
          return Set.copyOf(keys);
        });
  }

  /** A snapshot keeps the list that it has read, so a copy of it does the reading. */
  private static List<ManifestFile> manifests(FrozenTable table, Snapshot snapshot) {
    return SnapshotParser.fromJson(SnapshotParser.toJson(snapshot)).allManifests(table.io());
  }
}
