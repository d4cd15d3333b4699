package io.sinter.engine.internal.check;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeResult;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.storage.MemoryBudget;
import io.sinter.engine.internal.storage.Parallel;
import io.sinter.engine.internal.storage.ParquetWriteSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Verifies the outputs of a rewrite against the column statistics in the inputs' footers and
 * manifests. Nothing in this package uses the decoders, conversions or column matching that
 * rewrites use, so a bug in those cannot hide itself.
 */
public final class RewriteVerifier {
  private static final Logger LOG = LoggerFactory.getLogger(RewriteVerifier.class);

  private final SnapshotFiles files;
  private final Table table;
  private final MergeTask task;
  private final MemoryBudget memory;
  private final List<CheckedColumn> columns;
  private final FooterStatistics footers;
  private final FooterColumns asWritten;

  /** The inputs so far, by column: from footers for Parquet, and from manifests otherwise. */
  private final Map<CheckedColumn, ColumnSummary> claimed = new HashMap<>();

  private final Set<String> counted = new HashSet<>();

  /** Columns that a rewrite could get wrong in a way that their statistics would not show. */
  private final Set<CheckedColumn> unverified = new HashSet<>();

  private RewriteVerifier(SnapshotFiles files, MergeTask task, MemoryBudget memory) {
    Schema schema = task.table().schema();
    this.files = files;
    this.table = task.table();
    this.task = task;
    this.memory = memory;
    this.columns = CheckedColumn.of(schema);
    this.footers = new FooterStatistics(table, schema);
    this.asWritten = new FooterColumns(ParquetWriteSchema.of(schema), schema, NameMapping.empty());
  }

  /**
   * Does a rewrite, and gives its outputs only if they pass.
   *
   * @param files the snapshot that lists the task's sources
   * @param memory for columns that are read again, once the rewrite has given its own share back
   * @throws RewriteMismatchException if they do not
   */
  public static MergeResult rewriteAndVerify(
      SnapshotFiles files,
      MergeTask task,
      MemoryBudget memory,
      Function<MergeTask, MergeResult> rewrite) {
    RewriteVerifier check = new RewriteVerifier(files, task, memory);
    MergeResult merged = rewrite.apply(task.withFooters(check::addFooter));
    check.verify(merged.outputs());
    return merged;
  }

  private void verify(List<DataFile> outputs) {
    long written = outputs.stream().mapToLong(DataFile::recordCount).sum();
    if (written != task.liveRows()) {
      throw new RewriteMismatchException(
          task.sources(),
          "the outputs have %d rows, but the inputs have %d".formatted(written, task.liveRows()));
    }
    Map<String, DataFile> entries = manifestEntries();
    task.sources().stream()
        .filter(source -> !isParquet(source))
        .forEach(source -> addEntry(source, entries));
    Parallel.forEach(
        task.sources().stream()
            .filter(source -> isParquet(source) && !counted.contains(source.file().location()))
            .toList(),
        source -> addFooter(source, footers.read(source.file())));
    Map<CheckedColumn, ColumnSummary> inOutputs = summariesFromFooters(outputs);
    for (CheckedColumn column : columns) {
      List<ColumnSummary> before = new ArrayList<>(List.of(requireNonNull(claimed.get(column))));
      List<ColumnSummary> after =
          new ArrayList<>(List.of(inOutputs.getOrDefault(column, ColumnSummary.NO_ROWS)));
      // Only manifests count NaN, and keep bounds beside it.
      if (column.isFloating()) {
        before.add(
            sum(
                task.sources().stream()
                    .map(source -> summaryFromManifest(source, entries, column))));
        after.add(sum(outputs.stream().map(file -> ManifestMetrics.summary(file, column))));
      }
      Optional<String> mismatch = findMismatch(before, after);
      if (mismatch.isPresent() || unverified.contains(column)) {
        LOG.debug(
            "Reading {} of {} again: {}",
            column.field().name(),
            table.name(),
            mismatch.orElse("it has too few statistics"));
        ColumnSummary read =
            sum(Parallel.map(task.sources(), source -> reread(source, entries, column)).stream());
        Optional<String> difference = findMismatch(List.of(read), after);
        if (difference.isPresent()) {
          throw new RewriteMismatchException(
              task.sources(),
              "it changes the column %s, since %s"
                  .formatted(table.schema().findColumnName(column.id()), difference.get()));
        }
      }
    }
  }

  private synchronized void addFooter(MergeInput source, FileMetaData footer) {
    if (!counted.add(source.file().location())) {
      return;
    }
    FooterColumns stored = footers.columnsOf(footer).orElse(null);
    Function<CheckedColumn, ColumnSummary> summaries =
        summariesFromFooter(source.file(), footer, stored, columns);
    for (CheckedColumn column : columns) {
      ColumnSummary summary = summaries.apply(column);
      FooterColumns.Found found = stored == null ? null : stored.find(column);
      if (found != null && needsRereading(source.file(), column, found, summary)) {
        unverified.add(column);
      }
      addExpected(column, summary.ofLiveRows(source, column));
    }
  }

  private void addEntry(MergeInput source, Map<String, DataFile> entries) {
    for (CheckedColumn column : columns) {
      ColumnSummary summary = summaryFromManifest(source, entries, column);
      if (isOrcIdentity(source, column) && !summary.isUniform()) {
        unverified.add(column);
      }
      addExpected(column, summary);
    }
  }

  /**
   * Avro is left out, since to read one of its columns is to read the whole file. So are
   * timestamps, since Iceberg's reader moves some of PyArrow's by a second.
   */
  private boolean isOrcIdentity(MergeInput source, CheckedColumn column) {
    return source.file().format() == FileFormat.ORC
        && column.topLevel()
        && !column.isTimestamp()
        && column.identityPartitionIndex(table, source.file()).isPresent();
  }

  private void addExpected(CheckedColumn column, ColumnSummary summary) {
    claimed.merge(column, summary, ColumnSummary::plus);
  }

  /**
   * Whether the column is converted, or could be taken from the manifest, with too little to go by.
   */
  private boolean needsRereading(
      DataFile file, CheckedColumn column, FooterColumns.Found found, ColumnSummary summary) {
    if (file.partition().size() > 0 && column.identityPartitionIndex(table, file).isPresent()) {
      return !summary.isUniform();
    }
    PrimitiveType written = requireNonNull(asWritten.find(column)).type();
    return !summary.isComplete()
        && !(found.type().getPrimitiveTypeName() == written.getPrimitiveTypeName()
            && Objects.equals(
                found.type().getLogicalTypeAnnotation(), written.getLogicalTypeAnnotation()));
  }

  private Function<CheckedColumn, ColumnSummary> summariesFromFooter(
      DataFile file,
      FileMetaData footer,
      @Nullable FooterColumns stored,
      List<CheckedColumn> wanted) {
    if (stored == null) {
      return column -> ColumnSummary.UNKNOWN;
    }
    Map<CheckedColumn, ColumnSummary> found = FooterStatistics.summaries(footer, stored, wanted);
    return column ->
        Objects.requireNonNullElseGet(
            found.get(column), () -> column.summaryWhenMissing(table, file));
  }

  /** The outputs' footers are read back from the storage. */
  private Map<CheckedColumn, ColumnSummary> summariesFromFooters(List<DataFile> outputs) {
    Map<CheckedColumn, ColumnSummary> sums = new ConcurrentHashMap<>();
    Parallel.forEach(
        outputs,
        file -> {
          FileMetaData footer = footers.read(file);
          FooterColumns stored = footers.columnsOf(footer).orElseThrow();
          Function<CheckedColumn, ColumnSummary> summaries =
              summariesFromFooter(file, footer, stored, columns);
          for (CheckedColumn column : columns) {
            sums.merge(column, summaries.apply(column), ColumnSummary::plus);
          }
        });
    return sums;
  }

  /** Where the other reader cannot read the column, the file's statistics stand. */
  private ColumnSummary reread(
      MergeInput source, Map<String, DataFile> entries, CheckedColumn column) {
    ColumnRereader reading = new ColumnRereader(table, memory, task.checkpoint());
    if (!isParquet(source)) {
      ColumnSummary stated = summaryFromManifest(source, entries, column);
      // A column with no count may be nested, or of a kind that Iceberg's reader gets wrong.
      return stated.entries().equals(CountRange.UNKNOWN) && !isOrcIdentity(source, column)
          ? ColumnSummary.UNKNOWN
          : rereadOrElse(() -> reading.summarizeRows(source, column), stated);
    }
    FileMetaData footer = footers.read(source.file());
    FooterColumns stored = footers.columnsOf(footer).orElse(null);
    ColumnSummary stated =
        summariesFromFooter(source.file(), footer, stored, List.of(column))
            .apply(column)
            .ofLiveRows(source, column);
    FooterColumns.Found found = stored == null ? null : stored.find(column);
    return found == null
        ? stated
        : rereadOrElse(() -> reading.summarizeParquet(source, footer, found), stated);
  }

  private static ColumnSummary rereadOrElse(Callable<ColumnSummary> reading, ColumnSummary stated) {
    try {
      return reading.call();
    } catch (CancellationException e) {
      throw e;
    } catch (Exception e) {
      return stated;
    }
  }

  /** With the statistics that footers lack: of floating-point columns, or of other formats. */
  private Map<String, DataFile> manifestEntries() {
    boolean allParquet = task.sources().stream().allMatch(RewriteVerifier::isParquet);
    Set<Integer> ids =
        columns.stream()
            .filter(column -> !allParquet || column.isFloating())
            .map(CheckedColumn::id)
            .collect(toSet());
    return ids.isEmpty()
        ? Map.of()
        : files.withStats(task.sources().stream().map(MergeInput::file).toList(), ids);
  }

  private static ColumnSummary summaryFromManifest(
      MergeInput source, Map<String, DataFile> entries, CheckedColumn column) {
    return ManifestMetrics.summary(requireNonNull(entries.get(source.file().location())), column)
        .ofLiveRows(source, column);
  }

  private static Optional<String> findMismatch(
      List<ColumnSummary> inputs, List<ColumnSummary> outputs) {
    return inputs.stream()
        .flatMap(before -> outputs.stream().flatMap(after -> before.findMismatch(after).stream()))
        .findFirst();
  }

  private static ColumnSummary sum(Stream<ColumnSummary> summaries) {
    return summaries.reduce(ColumnSummary.NO_ROWS, ColumnSummary::plus);
  }

  private static boolean isParquet(MergeInput source) {
    return source.file().format() == FileFormat.PARQUET;
  }
}
