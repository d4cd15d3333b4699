package io.sinter.engine.internal.check;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.storage.MemoryBudget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Whether a file is the one that its manifest entry was made from, by the entry's column metrics.
 *
 * @param compared whether the entry has any metric that could have shown a difference
 * @param differing the first column that differs, if any
 */
public record EntryMetrics(boolean compared, @Nullable String differing) {
  /** Each column of an ORC or Avro file takes a pass over the file. */
  private static final int MAX_REREAD = 4;

  /** The types whose order and encoding all writers agree on. */
  private static final Set<TypeID> PLAIN =
      Set.of(TypeID.INTEGER, TypeID.LONG, TypeID.DATE, TypeID.STRING);

  /**
   * Compares the columns at the top level.
   *
   * @param entry with its metrics, and with the size and row count that the file really has
   * @param withCounts whether the counts of values and nulls are evidence too
   */
  public static EntryMetrics compare(
      Table table,
      ContentFile<?> entry,
      boolean withCounts,
      MemoryBudget memory,
      Runnable checkpoint) {
    Schema schema = schemaOf(table, entry);
    List<CheckedColumn> columns =
        CheckedColumn.of(schema).stream().filter(CheckedColumn::topLevel).toList();
    Map<CheckedColumn, ColumnSummary> found = new HashMap<>();
    Map<CheckedColumn, Long> sizes = new HashMap<>();
    if (entry.format() == FileFormat.PARQUET) {
      readFooter(new FooterStatistics(table, schema), entry, columns, found, sizes);
    } else if (entry instanceof DataFile file) {
      reread(new ColumnRereader(table, memory, checkpoint), file, columns, found);
    }
    Map<Integer, Long> statedSizes = requireNonNullElse(entry.columnSizes(), Map.of());
    boolean compared = false;
    for (CheckedColumn column : columns.stream().filter(found::containsKey).toList()) {
      ColumnSummary real = requireNonNull(found.get(column));
      ColumnSummary stated = ManifestMetrics.summary(entry, column);
      Long statedSize = sizes.containsKey(column) ? statedSizes.get(column.id()) : null;
      if ((statedSize != null && !statedSize.equals(sizes.get(column)))
          || (withCounts ? stated : onlyBounds(stated)).findMismatch(real).isPresent()) {
        return new EntryMetrics(true, column.field().name());
      }
      compared |= statedSize != null || (isBounded(stated) && isBounded(real));
    }
    return new EntryMetrics(compared, null);
  }

  /**
   * The first column that has a value outside the entry's bounds, for a file that otherwise matches
   * its entry. It is the only evidence against such a file, so it leaves out what writers get
   * wrong: the bounds of an import, those of most types, and bounds that are merely too wide.
   */
  public static Optional<String> findColumnOutOfBounds(
      Table table, ContentFile<?> entry, MemoryBudget memory, Runnable checkpoint) {
    Schema schema = schemaOf(table, entry);
    List<CheckedColumn> columns =
        CheckedColumn.of(schema).stream()
            .filter(column -> column.topLevel() && PLAIN.contains(column.field().type().typeId()))
            .filter(column -> isBounded(ManifestMetrics.summary(entry, column)))
            .toList();
    if (columns.isEmpty() || table.properties().containsKey(TableProperties.DEFAULT_NAME_MAPPING)) {
      return Optional.empty();
    }
    Map<CheckedColumn, ColumnSummary> found = new HashMap<>();
    if (entry.format() == FileFormat.PARQUET) {
      readFooter(new FooterStatistics(table, schema), entry, columns, found, new HashMap<>());
    } else if (entry instanceof DataFile file) {
      reread(new ColumnRereader(table, memory, checkpoint), file, columns, found);
    }
    return columns.stream()
        .filter(found::containsKey)
        .filter(
            column ->
                exceeds(
                    requireNonNull(found.get(column)),
                    ManifestMetrics.summary(entry, column).within()))
        .map(column -> column.field().name())
        .findFirst();
  }

  private static boolean exceeds(ColumnSummary real, ValueRange stated) {
    ValueRange.Between bounds = (ValueRange.Between) stated;
    Object upper = allowingForCut(bounds.upper());
    // A footer does not always say that its bounds are reached, but no value lies beyond them.
    return !new ValueRange.Between(bounds.lower(), upper).contains(real.reaching())
        || (real.within() instanceof ValueRange.Between values
            && (CanonicalValues.compare(allowingForCut(values.upper()), bounds.lower()) < 0
                || CanonicalValues.compare(upper, values.lower()) < 0));
  }

  /** A writer may have cut an upper bound short without raising it. */
  private static Object allowingForCut(Object upper) {
    return upper instanceof String text ? text + Character.MAX_VALUE : upper;
  }

  private static Schema schemaOf(Table table, ContentFile<?> entry) {
    return entry.content() == FileContent.POSITION_DELETES
        ? DeleteSchemaUtil.pathPosSchema()
        : table.schema();
  }

  private static void readFooter(
      FooterStatistics footers,
      ContentFile<?> file,
      List<CheckedColumn> columns,
      Map<CheckedColumn, ColumnSummary> found,
      Map<CheckedColumn, Long> sizes) {
    FileMetaData footer = footers.read(file);
    FooterColumns stored = footers.columnsOf(footer).orElse(null);
    if (stored == null) {
      return;
    }
    found.putAll(FooterStatistics.summaries(footer, stored, columns));
    for (RowGroup group : footer.getRow_groups()) {
      for (CheckedColumn column : found.keySet()) {
        // A variant has several chunks.
        if (group.getNum_rows() > 0 && !column.field().type().isVariantType()) {
          int index = requireNonNull(stored.find(column)).index();
          long bytes = group.getColumns().get(index).getMeta_data().getTotal_compressed_size();
          sizes.merge(column, bytes, Long::sum);
        }
      }
    }
  }

  /** Timestamps are left out, since Iceberg's reader moves some of PyArrow's by a second. */
  private static void reread(
      ColumnRereader reader,
      DataFile file,
      List<CheckedColumn> columns,
      Map<CheckedColumn, ColumnSummary> found) {
    MergeInput whole = new MergeInput(file, new RoaringBitmap());
    for (CheckedColumn column : columns) {
      if (found.size() < MAX_REREAD
          && !column.isTimestamp()
          && isBounded(ManifestMetrics.summary(file, column))) {
        try {
          found.put(column, reader.summarizeRows(whole, column));
        } catch (IOException e) {
          throw new UncheckedIOException("Cannot read " + file.location(), e);
        }
      }
    }
  }

  private static boolean isBounded(ColumnSummary summary) {
    return summary.within() instanceof ValueRange.Between;
  }

  private static ColumnSummary onlyBounds(ColumnSummary summary) {
    CountRange any = CountRange.UNKNOWN;
    return new ColumnSummary(any, any, any, any, summary.within(), summary.reaching());
  }
}
