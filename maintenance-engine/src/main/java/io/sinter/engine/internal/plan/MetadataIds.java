package io.sinter.engine.internal.plan;

import io.sinter.engine.internal.policy.Units;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import org.apache.iceberg.TableMetadata;

/** Schemas and partition specs of one table, by their ids in ascending order. */
public record MetadataIds(List<Integer> schemas, List<Integer> specs) {
  public static final MetadataIds NONE = new MetadataIds(List.of(), List.of());

  public static MetadataIds of(Collection<Integer> schemas, Collection<Integer> specs) {
    return new MetadataIds(
        schemas.stream().distinct().sorted().toList(), specs.stream().distinct().sorted().toList());
  }

  public static MetadataIds allOf(TableMetadata table) {
    return of(table.schemasById().keySet(), table.specsById().keySet());
  }

  public int size() {
    return schemas.size() + specs.size();
  }

  public MetadataIds alsoIn(MetadataIds other) {
    return without(without(other));
  }

  public MetadataIds without(MetadataIds other) {
    return new MetadataIds(without(schemas, other.schemas), without(specs, other.specs));
  }

  /** A kind of which there is none has no count. */
  public Map<String, Long> counts() {
    Map<String, Long> counts = JobPlan.counts("schemas", schemas.size(), "specs", specs.size());
    counts.values().removeIf(count -> count == 0);
    return counts;
  }

  /** Such as "8 schemas and 1 partition spec". */
  public String describe() {
    return describe(counts());
  }

  /** The same from a run's counts. It is empty if they have neither kind. */
  public static String describe(Map<String, Long> counts) {
    StringJoiner kinds = new StringJoiner(" and ");
    Optional.ofNullable(counts.get("schemas"))
        .ifPresent(count -> kinds.add(Units.plural(count, "schema")));
    Optional.ofNullable(counts.get("specs"))
        .ifPresent(count -> kinds.add(Units.plural(count, "partition spec")));
    return kinds.toString();
  }

  private static List<Integer> without(List<Integer> ids, List<Integer> others) {
    Set<Integer> gone = Set.copyOf(others);
    return ids.stream().filter(id -> !gone.contains(id)).toList();
  }
}
