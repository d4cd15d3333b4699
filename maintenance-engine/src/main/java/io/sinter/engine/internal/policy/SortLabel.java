package io.sinter.engine.internal.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sinter.engine.internal.storage.FrozenTable;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.util.PropertyUtil;

/**
 * What the name of a sorted file says about it. A manifest has no place for a z-order, and its
 * bounds cannot show that files are apart under a transform or a second field. Like any label, this
 * is only a hint for planning.
 *
 * @param order a hash of the order
 * @param form a hash of the rest that shapes a file: schema, target size and write properties
 * @param sort the same for all files of one sort, which therefore do not overlap
 */
public record SortLabel(String order, String form, String sort) {
  private static final Pattern IN_NAME =
      Pattern.compile("sinter-[a-z]+-by([0-9a-f]{12})-([0-9a-f]{12})-([0-9a-f]{12})-");

  /** The mark of a new sort. */
  public static SortLabel of(RowOrder order, FrozenTable table, Policy policy) {
    String fields =
        order.fields().stream()
            .map(
                field ->
                    "%s %s %s %s"
                        .formatted(
                            field.sourceId(),
                            field.transform(),
                            field.direction().name(),
                            field.nullOrder().name()))
            .collect(Collectors.joining(","));
    String form =
        "%s %s %s %s"
            .formatted(
                table.formatVersion(),
                table.schema().schemaId(),
                policy.fileSizes().target(),
                new TreeMap<>(PropertyUtil.propertiesWithPrefix(table.properties(), "write.")));
    return new SortLabel(
        hash(order.sortOrderId() + " " + fields), hash(form), tail(UUID.randomUUID()));
  }

  /** Empty if Sinter did not sort the file. */
  public static Optional<SortLabel> of(DataFile file) {
    String location = file.location();
    Matcher name = IN_NAME.matcher(location.substring(location.lastIndexOf('/') + 1));
    return name.lookingAt()
        ? Optional.of(new SortLabel(name.group(1), name.group(2), name.group(3)))
        : Optional.empty();
  }

  /** To follow the type of the run in a file's name. */
  public String label() {
    return "by" + order + "-" + form + "-" + sort;
  }

  private static String hash(String text) {
    return tail(UUID.nameUUIDFromBytes(text.getBytes(UTF_8)));
  }

  private static String tail(UUID id) {
    return id.toString().substring(24);
  }
}
