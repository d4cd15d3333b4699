package io.sinter.engine.internal.cleanup;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.engine.internal.plan.MetadataIds;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.MetadataFiles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * Tells which schemas and partition specs a writer can have found current when it loaded a table.
 * The versions in the metadata log tell that exactly. Where the log does not reach back far enough,
 * an id counts as retired only if a snapshot of that time already has a higher one.
 */
final class RecentMetadata {
  /** The default length of a metadata log. */
  private static final int MAX_VERSIONS = 100;

  private record Current(int schema, int spec) {}

  private final Map<String, Optional<Current>> versions = new HashMap<>();

  /** Those of the schemas that have not been current since {@code time}, in epoch milliseconds. */
  List<Integer> schemasRetiredBy(FrozenTable table, List<Integer> ids, long time) {
    return retiredBy(
        table, ids, time, Current::schema, snapshot -> requireNonNullElse(snapshot.schemaId(), -1));
  }

  List<Integer> specsRetiredBy(FrozenTable table, List<Integer> ids, long time) {
    return retiredBy(table, ids, time, Current::spec, snapshot -> highestSpec(table, snapshot));
  }

  /** What was current in the logged versions after {@code earlier}. */
  MetadataIds currentSince(FrozenTable table, TableMetadata earlier) {
    List<TableMetadata.MetadataLogEntry> log = new ArrayList<>(table.metadata().previousFiles());
    Collections.reverse(log);
    String last = earlier.metadataFileLocation();
    List<Current> since =
        log.stream()
            .limit(Objects.equals(last, table.metadata().metadataFileLocation()) ? 0 : MAX_VERSIONS)
            .takeWhile(version -> !version.file().equals(last))
            .flatMap(version -> read(table, version.file()).stream())
            .toList();
    return MetadataIds.of(
        since.stream().map(Current::schema).toList(), since.stream().map(Current::spec).toList());
  }

  private List<Integer> retiredBy(
      FrozenTable table,
      List<Integer> ids,
      long time,
      ToIntFunction<Current> idOfVersion,
      ToIntFunction<Snapshot> idOfSnapshot) {
    TableMetadata metadata = table.metadata();
    List<TableMetadata.MetadataLogEntry> log = metadata.previousFiles();
    Set<Integer> retired = new TreeSet<>(ids);
    long knownSince = metadata.lastUpdatedMillis();
    int oldest = Math.max(0, log.size() - MAX_VERSIONS);
    for (int at = log.size() - 1; at >= oldest && knownSince > time && !retired.isEmpty(); at--) {
      Optional<Current> version = read(table, log.get(at).file());
      if (version.isEmpty()) {
        break;
      }
      retired.remove(idOfVersion.applyAsInt(version.get()));
      knownSince = log.get(at).timestampMillis();
    }
    if (knownSince > time && !retired.isEmpty()) {
      int witnessed =
          metadata.snapshots().stream()
              .filter(snapshot -> snapshot.timestampMillis() <= time)
              .max(Comparator.comparingLong(Snapshot::timestampMillis))
              .map(idOfSnapshot::applyAsInt)
              .orElse(-1);
      retired.removeIf(id -> id >= witnessed);
    }
    return List.copyOf(retired);
  }

  private Optional<Current> read(FrozenTable table, String location) {
    return versions.computeIfAbsent(
        location,
        file -> {
          try {
            JsonNode json = MetadataFiles.readJson(table.io(), file);
            return Optional.of(
                new Current(
                    json.path("current-schema-id").asInt(), json.path("default-spec-id").asInt()));
          } catch (NotFoundException e) {
            return Optional.empty();
          }
        });
  }

  private static int highestSpec(FrozenTable table, Snapshot snapshot) {
    return snapshot.allManifests(table.io()).stream()
        .mapToInt(ManifestFile::partitionSpecId)
        .max()
        .orElse(-1);
  }
}
