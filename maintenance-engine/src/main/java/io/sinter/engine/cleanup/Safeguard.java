package io.sinter.engine.cleanup;

import io.sinter.engine.plan.Obstacles;
import io.sinter.engine.publish.HiddenHistory;
import io.sinter.engine.storage.FrozenTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.TableProperties;

/** The test that each file passes twice: when a job picks it, and just before it is deleted. */
final class Safeguard {
  static final String GC_DISABLED =
      "The table has gc.enabled=false, so its files may be another's, and none is deleted.";
  private static final String HIDDEN_HISTORY =
      "The catalog shows only the newest snapshot, so Sinter cannot tell which files its history needs, and deletes none. Use the catalog's own garbage collection.";

  /** The files that may go, and those that may not, by the reason. */
  record Verdict(List<SizedFile> free, Map<String, List<SizedFile>> spared) {
    List<String> warnings() {
      return spared.entrySet().stream()
          .map(
              files ->
                  "Leaving "
                      + SizedFile.describe(files.getValue())
                      + " because "
                      + files.getKey()
                      + ".")
          .toList();
    }
  }

  private final Territory territory;
  private final Reach live;
  private final Set<String> claimed;

  Safeguard(FrozenTable table, Protection protection, Reach live) {
    this.territory = new Territory(table, protection.neighbours());
    this.live = live;
    this.claimed =
        protection.claimed().stream().map(Locations::canonical).collect(Collectors.toSet());
  }

  /** As in Iceberg, any value but "true" turns deletion off. */
  static boolean mayDelete(FrozenTable table) {
    return table
        .metadata()
        .propertyAsBoolean(TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
  }

  /** Why none of the table's files may be deleted. */
  static Optional<String> obstacle(FrozenTable table) {
    if (HiddenHistory.of(table)) {
      return Optional.of(HIDDEN_HISTORY);
    }
    return mayDelete(table) ? Obstacles.toWriting(table) : Optional.of(GC_DISABLED);
  }

  Verdict judge(List<SizedFile> files) {
    Verdict verdict = new Verdict(new ArrayList<>(), new TreeMap<>());
    for (SizedFile file : files) {
      objection(Locations.canonical(file.location()))
          .map(reason -> verdict.spared().computeIfAbsent(reason, key -> new ArrayList<>()))
          .orElse(verdict.free())
          .add(file);
    }
    return verdict;
  }

  private Optional<String> objection(String path) {
    if (live.contains(path)) {
      return Optional.of("the table needs them");
    } else if (claimed.contains(path)) {
      return Optional.of("a run or a writer's rebase may need them");
    } else if (territory.contains(path) && live.hasNamesakeElsewhere(path)) {
      return Optional.of("the table needs files of the same name under another spelling");
    }
    return territory.objection(path);
  }
}
