package io.sinter.engine.internal.policy;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;

/**
 * The value of {@code sinter.layout}: the order in which Medium and Full write rows.
 *
 * @param columns the names in a z-order
 */
public record LayoutSetting(Kind kind, List<String> columns) {
  private static final int MAX_COLUMNS = 8;
  private static final Pattern Z_ORDER =
      Pattern.compile("z[-_ ]?order\\s*\\((.*)\\)", Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
  private static final Pattern NAME =
      Pattern.compile("\\s*+(?:`([^`]++)`|\"([^\"]++)\"|([^,()`\"]++))\\s*+(,|\\z)");

  /** Where the order comes from. */
  public enum Kind {
    /** The table's sort order, if it has one. */
    SORT,
    ZORDER,
    /** Rows stay in the order of their arrival. */
    NONE
  }

  static LayoutSetting parse(String text) {
    Matcher zOrder = Z_ORDER.matcher(text.strip());
    if (zOrder.matches()) {
      return new LayoutSetting(Kind.ZORDER, parseNames(text, zOrder.group(1)));
    }
    return switch (Units.normalize(text)) {
      case "sort" -> new LayoutSetting(Kind.SORT, List.of());
      case "none" -> new LayoutSetting(Kind.NONE, List.of());
      default -> throw Units.unreadable(text, "a row order", "Use sort, none or zorder(a,b).");
    };
  }

  /**
   * Why rows cannot be ordered by a column, in words that follow its name; empty if they can.
   *
   * @param id a field of the schema, at any depth
   */
  public static Optional<String> whyUnsortable(Schema schema, int id) {
    Type type = schema.findType(id);
    if (schema.accessorForField(id) == null) {
      return Optional.of("is inside a list or a map");
    }
    return switch (type.typeId()) {
      case STRUCT, LIST, MAP, VARIANT, GEOMETRY, GEOGRAPHY, UNKNOWN ->
          Optional.of("has the type " + Units.normalize(type.typeId().name()));
      default -> Optional.empty();
    };
  }

  /** The id of the column with that name, in any case if that leaves no doubt. */
  public static Optional<Integer> findColumn(Schema schema, String name) {
    if (!name.isEmpty() && schema.findField(name) != null) {
      return Optional.of(schema.findField(name).fieldId());
    }
    // Iceberg's own look-up without case fails on any two columns that differ only by it.
    List<Integer> alike =
        TypeUtil.indexByName(schema.asStruct()).entrySet().stream()
            .filter(column -> column.getKey().equalsIgnoreCase(name))
            .map(Map.Entry::getValue)
            .toList();
    return alike.size() == 1 ? Optional.of(alike.get(0)) : Optional.empty();
  }

  /** The names in brackets, as they follow {@code zorder}. */
  public static String formatColumns(List<String> names) {
    return names.stream()
        .map(
            name ->
                name.matches("[\\w.]+")
                    ? name
                    : name.contains("`") ? '"' + name + '"' : '`' + name + '`')
        .collect(Collectors.joining(",", "(", ")"));
  }

  /** The field ids of {@link #columns}, or an {@link IllegalArgumentException} that names one. */
  List<Integer> columnIds(Schema schema) {
    List<Integer> ids = new ArrayList<>();
    for (String name : columns) {
      int id = idOf(schema, name);
      Optional<String> problem = whyUnsortable(schema, id);
      if (problem.isPresent()) {
        throw Units.unreadable(
            name, "a sortable column", "It " + problem.get() + ". Choose another.");
      } else if (ids.contains(id)) {
        throw Units.unreadable(name, "a distinct column", "It is listed twice. Remove one.");
      }
      ids.add(id);
    }
    return ids;
  }

  private static int idOf(Schema schema, String name) {
    String advice = "Name a column that it has; a field of a struct is written a.b.";
    return findColumn(schema, name)
        .orElseThrow(() -> Units.unreadable(name, "a column of the table", advice));
  }

  private static List<String> parseNames(String text, String list) {
    List<String> names = new ArrayList<>();
    Matcher name = NAME.matcher(list);
    for (boolean more = true; more; name.region(name.end(), list.length())) {
      if (!name.lookingAt() || names.size() == MAX_COLUMNS) {
        throw Units.unreadable(
            text,
            "a z-order of 1 to " + MAX_COLUMNS + " columns",
            "Write it as zorder(a,b), with `backticks` around a name that contains a comma or a bracket.");
      }
      String quoted = name.group(1) != null ? name.group(1) : name.group(2);
      names.add(quoted != null ? quoted : name.group(3).strip());
      more = !name.group(4).isEmpty();
    }
    return List.copyOf(names);
  }
}
