package io.sinter.engine.internal.undo;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.internal.check.EntryMetrics;
import io.sinter.engine.internal.check.RewriteVerifier;
import io.sinter.engine.internal.columnar.PageScan;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.job.JobContext;
import io.sinter.engine.internal.policy.SortLabel;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.rewrite.FormerSpecs;
import io.sinter.engine.internal.rewrite.MergeInput;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.engine.internal.rewrite.SerializedDataFile;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import io.sinter.engine.internal.storage.Parallel;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/**
 * Writes the rows of removed files to new files. A removed path is never added again, because
 * Iceberg's own expiry deletes the files that an expired snapshot removed, even if they are live.
 */
final class FileRestorer {
  private final JobContext context;
  private final FrozenTable table;
  private final OutputFiles files;

  FileRestorer(JobContext context, FrozenTable table, OutputFiles files) {
    this.context = context;
    this.table = table;
    this.files = files;
  }

  static PageScan scanOf(FrozenTable table, JobContext context) {
    return new PageScan(table.io(), context.merger().memory(), context.progress()::checkpoint);
  }

  /** Gives files that hold the live rows of the sources, in the same order. */
  List<DataFile> restore(Reversal.Sources sources) {
    Set<Integer> columns = new HashSet<>();
    table.schemas().values().forEach(schema -> columns.addAll(schema.idToName().keySet()));
    // A rewrite refuses the rows that have no value there.
    boolean newlyRequired = requiresMoreThan(sources.schema());
    List<DataFile> inputs = sources.inputs().stream().map(MergeInput::file).toList();
    Map<String, DataFile> entries = sources.listing().withStats(inputs, columns);
    return Parallel.map(
            sources.inputs(),
            source -> {
              context.progress().checkpoint();
              DataFile entry = requireNonNull(entries.get(source.file().location()));
              requireNotOverwritten(entry);
              List<DataFile> written =
                  !newlyRequired && canCopy(source)
                      ? List.of(copy(entry))
                      : rewrite(sources.listing(), source);
              context.progress().addFinished(1, source.file().fileSizeInBytes());
              return written;
            })
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  /**
   * A copy would put deleted rows, which may have been erased since, back on disk. It would also
   * change the lineage that rows inherit from their manifest entry, which a rewrite stores.
   */
  private static boolean canCopy(MergeInput source) {
    return source.deleted().isEmpty() && source.file().firstRowId() == null;
  }

  private boolean requiresMoreThan(Schema earlier) {
    return TypeUtil.indexById(table.schema().asStruct()).values().stream()
        .filter(Types.NestedField::isRequired)
        .anyMatch(
            field -> {
              Types.NestedField before = earlier.findField(field.fieldId());
              return before == null ? field.initialDefault() == null : before.isOptional();
            });
  }

  /** No reader has needed the file since the run, so damage would have gone unnoticed. */
  private void requireSound(DataFile file) {
    long rows =
        scanOf(table, context).readAllPages(file.location(), file.format(), file.fileSizeInBytes());
    if (rows != file.recordCount()) {
      throw new UndoRefusedException(
          "%s has %s, and its manifest says %d. Restore that file from a backup."
              .formatted(file.location(), Units.plural(rows, "row"), file.recordCount()));
    }
  }

  private void requireNotOverwritten(DataFile file) {
    Optional<String> column =
        EntryMetrics.findColumnOutOfBounds(
            table, file, context.merger().memory(), context.progress()::checkpoint);
    if (column.isPresent()) {
      throw new UndoRefusedException(
          "%s seems overwritten: its column %s has values outside the bounds in its manifest. Restore that file from a backup."
              .formatted(file.location(), column.get()));
    }
  }

  private DataFile copy(DataFile file) {
    requireSound(file);
    PartitionSpec spec = table.spec(file.specId());
    String label = label(file) + FormerSpecs.label(List.of(file), file.specId());
    OutputFile copy = files.newContentFile(label, file.format(), spec, file.partition());
    long bytes = 0;
    try (InputStream in = table.io().newInputFile(file.location()).newStream();
        OutputStream out = copy.create()) {
      byte[] buffer = new byte[1 << 18];
      for (int read; (read = in.read(buffer)) >= 0; bytes += read) {
        context.progress().checkpoint();
        out.write(buffer, 0, read);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot copy " + file.location(), e);
    }
    if (bytes != file.fileSizeInBytes()) {
      throw new UndoRefusedException(
          "%s has %d bytes, and its manifest says %d. Restore that file from a backup."
              .formatted(file.location(), bytes, file.fileSizeInBytes()));
    }
    return DataFiles.builder(spec).copy(file).withPath(copy.location()).build();
  }

  private List<DataFile> rewrite(SnapshotFiles listing, MergeInput source) {
    DataFile file = source.file();
    MergeTask task =
        MergeTask.of(
            table,
            table.spec(file.specId()),
            file.partition(),
            List.of(source),
            UndoJob.TYPE,
            context.request().policy(),
            files,
            label(file),
            context.progress()::checkpoint);
    int order = requireNonNullElse(file.sortOrderId(), SortOrder.unsorted().orderId());
    return RewriteVerifier.rewriteAndVerify(
            listing, task, context.merger().memory(), context.merger()::merge)
        .outputs()
        .stream()
        .map(output -> SerializedDataFile.of(table, output, order).toDataFile(table))
        .toList();
  }

  /** A sorted file stays known as one. */
  private static String label(DataFile file) {
    return UndoJob.TYPE + SortLabel.of(file).map(sort -> "-" + sort.label()).orElse("");
  }
}
