package io.sinter.cluster.policy;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.Place;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.watch.Directory;
import io.sinter.cluster.watch.Maintained;
import io.sinter.engine.policy.Key;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Layer;
import io.sinter.engine.policy.OwnHistory;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.PolicyException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/**
 * A policy key by key. One that cannot be read is shown too, so that it can be mended.
 *
 * @param problem why it cannot be read, or names a column by which the table cannot be sorted
 */
public record PolicyView(@JsonUnwrapped Place place, List<Entry> keys, @Nullable String problem) {
  private static final Policy DEFAULTS = Policy.of(List.of());
  private static final int TABLES_NAMED = 20;

  /**
   * One key.
   *
   * @param layer the kind of layer that the value came from
   * @param source that layer in words
   * @param inherited the value if the key were unset here
   * @param fixed whether the catalog's {@code fixed-policy} has the key
   * @param overridden the other values that layers give it, which are not in force
   * @param differingCount for a namespace: how many maintained tables below it have another value
   * @param differing the first of those tables
   */
  public record Entry(
      String key,
      @Nullable String value,
      String layer,
      String source,
      @JsonProperty("default") @Nullable String fallback,
      @Nullable String inherited,
      @Nullable String problem,
      boolean fixed,
      List<Overridden> overridden,
      int differingCount,
      List<Differing> differing) {}

  /** A value that gives way to another. */
  public record Overridden(String value, String layer, String source) {}

  /** A table, and the value that is in force for it. */
  public record Differing(@JsonUnwrapped TableName table, String value) {}

  /** {@code depth} is the index of its layer, and -1 for a default. */
  private record Found(@Nullable String value, int depth, String source) {}

  public static PolicyView of(Catalogs catalogs, Directory directory, Place place) {
    Stack stack = Stack.read(catalogs, place);
    // The directory has their policies, so no table is loaded however many there are.
    List<Maintained> tables =
        place.name() != null
            ? List.of()
            : directory.maintained().stream()
                .filter(table -> table.name().catalog().equals(place.catalog()))
                .filter(table -> table.name().isUnder(place.namespace()))
                .toList();
    Stream<String> given =
        stack.layers().stream()
            .flatMap(layer -> layer.properties().keySet().stream())
            .filter(Stack::isPolicy)
            .map(Stack::name);
    return new PolicyView(
        place,
        Stream.concat(Keys.all().stream().map(Key::name), given)
            .distinct()
            .sorted(
                Comparator.comparing((String name) -> name.contains("."))
                    .thenComparing(name -> name))
            .map(name -> entry(stack, name, tables))
            .toList(),
        stack.problem().or(stack::layoutProblem).orElse(null));
  }

  private static Entry entry(Stack stack, String name, List<Maintained> tables) {
    List<Found> written = written(stack, name);
    Found found = inForce(stack, name);
    Stack unset = stack.withOwn(new PolicyEdit(Map.of(), List.of(name))::applyTo);
    List<Differing> differing = written.isEmpty() ? List.of() : differing(name, found, tables);
    return new Entry(
        name,
        found.value(),
        layer(stack, found.depth()),
        found.source(),
        Keys.named(name).flatMap(DEFAULTS::setting).map(Policy.Setting::text).orElse(null),
        inForce(unset, name).value(),
        written.isEmpty() ? null : Stack.problem(name, requireNonNull(found.value())).orElse(null),
        stack.fixing(name).isPresent(),
        written.stream()
            .filter(other -> !requireNonNull(other.value()).equalsIgnoreCase(found.value()))
            .map(
                other ->
                    new Overridden(
                        requireNonNull(other.value()), layer(stack, other.depth()), other.source()))
            .toList(),
        differing.size(),
        differing.stream().limit(TABLES_NAMED).toList());
  }

  private static Found inForce(Stack stack, String name) {
    List<Found> written = written(stack, name);
    if (written.isEmpty()) {
      return derived(stack, name);
    }
    return ownHistory(stack, name).filter(own -> historyWins(stack, name)).orElse(written.get(0));
  }

  /**
   * Each value that a layer gives the key, the strongest first, and the table's own history last.
   */
  private static List<Found> written(Stack stack, String name) {
    List<Found> written = new ArrayList<>();
    IntStream.concat(
            IntStream.of(0),
            IntStream.iterate(stack.layers().size() - 1, depth -> depth > 0, depth -> depth - 1))
        .forEach(
            depth -> {
              Layer layer = stack.layers().get(depth);
              Stack.values(layer, name)
                  .forEach(value -> written.add(new Found(value, depth, layer.source())));
            });
    ownHistory(stack, name).ifPresent(written::add);
    return written;
  }

  private static Optional<Found> ownHistory(Stack stack, String name) {
    return Keys.named(name)
        .filter(key -> stack.place().name() != null)
        .flatMap(new OwnHistory(stack.own())::setting)
        .map(own -> new Found(own.text(), stack.layers().size() - 1, own.source()));
  }

  private static boolean historyWins(Stack stack, String name) {
    Key<?> key = Keys.named(name).orElseThrow();
    try {
      return stack
          .policyOf(key)
          .withOwnHistory(stack.own())
          .setting(key)
          .filter(setting -> new OwnHistory(stack.own()).setting(key).equals(Optional.of(setting)))
          .isPresent();
    } catch (PolicyException e) {
      // The entry then shows the value that cannot be read.
      return false;
    }
  }

  private static List<Differing> differing(String name, Found here, List<Maintained> tables) {
    String text = requireNonNull(here.value());
    if (Stack.problem(name, text).isPresent()) {
      return List.of();
    }
    Key<?> key = Keys.named(name).orElseThrow();
    Policy.Setting handed = new Policy.Setting(text, key.parser().apply(text), here.source());
    return tables.stream()
        .flatMap(
            table ->
                table.policy().setting(key).stream()
                    .filter(own -> !own.agreesWith(handed))
                    .map(own -> new Differing(table.name(), own.text())))
        .sorted(Comparator.comparing(table -> table.table().toString()))
        .toList();
  }

  /** A default, which for the sizes follows from other properties. */
  private static Found derived(Stack stack, String name) {
    Key<?> key = Keys.named(name).orElse(null);
    if (key == null || key.fallback() != null || stack.problem().isPresent()) {
      return new Found(key == null ? null : key.fallback(), -1, "the default");
    }
    Optional<Policy.Setting> setting = Policy.of(stack.layers()).setting(key);
    String source = setting.map(Policy.Setting::source).orElse("the default");
    int depth =
        IntStream.range(0, stack.layers().size())
            .filter(
                index ->
                    key.equals(Keys.TARGET_FILE_SIZE)
                        && stack
                            .layers()
                            .get(index)
                            .properties()
                            .containsKey(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES))
            .max()
            .orElse(-1);
    return new Found(setting.map(Policy.Setting::text).orElse(null), depth, source);
  }

  private static String layer(Stack stack, int depth) {
    return switch (depth) {
      case -1 -> "default";
      case 0 -> "fixed";
      case 1 -> "configuration";
      case 2 -> "catalog";
      default -> depth < 3 + stack.place().namespace().size() ? "namespace" : "table";
    };
  }
}
