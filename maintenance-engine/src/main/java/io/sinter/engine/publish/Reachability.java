package io.sinter.engine.publish;

import io.sinter.engine.layout.Manifests;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** Asks whether a table needs some files, by reading every manifest of every kept snapshot. */
final class Reachability {
  private Reachability() {}

  /** Those of Sinter's own files that a kept snapshot needs. Throws if anything cannot be read. */
  static Set<String> among(Table table, Collection<String> locations) {
    Set<String> asked = Set.copyOf(locations);
    Set<String> needed = new HashSet<>();
    Set<String> read = new HashSet<>();
    Consumer<String> see =
        location -> {
          if (location != null && asked.contains(location)) {
            needed.add(location);
          }
        };
    for (Snapshot snapshot : table.snapshots()) {
      see.accept(snapshot.manifestListLocation());
      for (ManifestFile manifest : snapshot.allManifests(table.io())) {
        if (read.add(manifest.path())) {
          see.accept(manifest.path());
          Manifests.forEachLive(table, manifest, file -> see.accept(file.location()));
        }
      }
    }
    return needed;
  }
}
