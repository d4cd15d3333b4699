package io.sinter.engine.internal.reads;

import io.sinter.engine.internal.policy.LayoutSetting;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;

/**
 * A column of a table that scans filter on.
 *
 * @param share of all scans
 * @param filesPerScan the data files that those scans opened
 */
public record FilterColumn(int id, String name, double share, double filesPerScan) {
  /** The most filtered first. A name that the schema does not have is left out. */
  public static List<FilterColumn> of(ReadActivity reads, Schema schema) {
    Map<Integer, ReadActivity.Sums> sums = new TreeMap<>();
    for (ReadActivity.Filter filter : reads.filters()) {
      if (filter.sums().scans() > 0) {
        ids(filter, schema).forEach(id -> sums.merge(id, filter.sums(), ReadActivity.Sums::plus));
      }
    }
    return sums.entrySet().stream()
        .map(
            column ->
                new FilterColumn(
                    column.getKey(),
                    schema.findColumnName(column.getKey()),
                    Rounding.rounded(column.getValue().scans() / reads.all().scans()),
                    Rounding.rounded(column.getValue().dataFiles() / column.getValue().scans())))
        .sorted(Comparator.comparingDouble(FilterColumn::share).reversed())
        .toList();
  }

  static Set<Integer> ids(ReadActivity.Filter filter, Schema schema) {
    return filter.columns().stream()
        .flatMap(name -> LayoutSetting.findColumn(schema, name).stream())
        .collect(Collectors.toSet());
  }
}
