package io.sinter.engine.internal.repair;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.check.EntryMetrics;
import io.sinter.engine.internal.columnar.PageScan;
import io.sinter.engine.internal.files.PositionDeleteReader;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.MemoryBudget;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.puffin.BlobMetadata;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinReader;
import org.apache.iceberg.util.ContentFileUtil;

/** Holds data and delete files against their manifest entries, from any number of threads. */
final class FileInspector {
  /** How much of a file is read if its size is right. */
  enum Depth {
    FOOTER,
    PAGES
  }

  private static final int MAX_CACHED_VECTORS = 100_000;

  private final FrozenTable table;
  private final MemoryBudget memory;
  private final Runnable checkpoint;
  private final PageScan scan;

  /** Thousands of vectors can share a Puffin file. */
  private final Cache<String, Map<Long, BlobMetadata>> footers =
      Caffeine.newBuilder()
          .maximumWeight(MAX_CACHED_VECTORS)
          .<String, Map<Long, BlobMetadata>>weigher((location, blobs) -> blobs.size() + 10)
          .build();

  FileInspector(FrozenTable table, MemoryBudget memory, Runnable checkpoint) {
    this.table = table;
    this.memory = memory;
    this.checkpoint = checkpoint;
    this.scan = new PageScan(table.io(), memory, checkpoint);
  }

  /** Asks storage for the file's size, and reads nothing. A negative size matches any. */
  Optional<FileFault> inspectSize(SizedFile file) {
    checkpoint.run();
    try {
      long bytes = sizeOf(file.location());
      return file.bytes() < 0 || bytes == file.bytes()
          ? Optional.empty()
          : Optional.of(
              FileFault.of(
                  FileFault.Kind.SIZE,
                  "has " + bytes + " bytes, but the metadata records " + file.bytes()));
    } catch (RuntimeException e) {
      return Optional.of(FileFault.of(file.location(), e));
    }
  }

  /**
   * A file that differs from its entry is read in full at any depth. The entry needs its metrics.
   */
  Optional<FileFault> inspect(ContentFile<?> entry, Depth depth) {
    checkpoint.run();
    try {
      long bytes = sizeOf(entry.location());
      if (entry.keyMetadata() != null) {
        return Optional.of(
            FileFault.of(FileFault.Kind.UNREADABLE, "cannot be read: it is encrypted"));
      } else if (entry instanceof DeleteFile vector && ContentFileUtil.isDV(vector)) {
        return inspectVector(vector, bytes);
      } else if (depth == Depth.FOOTER
          && bytes == entry.fileSizeInBytes()
          && scan.countRows(entry.location(), entry.format(), bytes) == entry.recordCount()) {
        return Optional.empty();
      }
      long rows = scan.readAllPages(entry.location(), entry.format(), bytes);
      return matches(entry, bytes, rows)
          ? checkBounds(entry)
          : Optional.of(explainDifference(entry, bytes, rows));
    } catch (RuntimeException e) {
      return Optional.of(FileFault.of(entry.location(), e));
    }
  }

  private long sizeOf(String location) {
    InputFile input = table.io().newInputFile(location);
    if (!input.exists()) {
      throw new NotFoundException("%s", location);
    }
    return input.getLength();
  }

  /** Files that one writer has made often have the same size and row count. */
  private Optional<FileFault> checkBounds(ContentFile<?> entry) {
    return EntryMetrics.findColumnOutOfBounds(table, entry, memory, checkpoint)
        .map(
            column ->
                FileFault.of(
                    FileFault.Kind.OVERWRITTEN,
                    "seems overwritten: its column %s has values outside the bounds that the metadata records"
                        .formatted(column)));
  }

  /** To correct the entry of an overwritten file would pass other rows off as the table's. */
  private FileFault explainDifference(ContentFile<?> entry, long bytes, long rows) {
    boolean resized = bytes != entry.fileSizeInBytes();
    EntryMetrics metrics =
        EntryMetrics.compare(
            table,
            CorrectedEntries.withFigures(table, entry, bytes, rows),
            resized,
            memory,
            checkpoint);
    if (metrics.differing() != null) {
      return overwritten(entry, bytes, rows, "its column " + metrics.differing() + " differs too");
    } else if (resized && rows != entry.recordCount() && !metrics.compared()) {
      return overwritten(entry, bytes, rows, "no column metric shows that it is the same file");
    } else if (resized && !metrics.compared()) {
      String doubt = ". It may have been overwritten, which no column metric can show";
      return new FileFault(
          FileFault.Kind.ENTRY, difference(entry, bytes, rows) + doubt, bytes, rows);
    }
    return wrongEntry(entry, bytes, rows);
  }

  private Optional<FileFault> inspectVector(DeleteFile vector, long bytes) {
    long rows = vector.recordCount();
    // Some writers store the bare vector, which readers accept.
    if (vector.contentOffset() > 0) {
      BlobMetadata blob =
          footers
              .get(vector.location(), key -> readFooter(vector, bytes))
              .get(vector.contentOffset());
      if (blob == null
          || blob.length() != vector.contentSizeInBytes()
          || !vector.referencedDataFile().equals(blob.properties().get("referenced-data-file"))) {
        return Optional.of(
            FileFault.of(
                FileFault.Kind.OVERWRITTEN,
                "seems overwritten: it has no vector for %s at %d"
                    .formatted(vector.referencedDataFile(), vector.contentOffset())));
      }
      rows = Long.parseLong(blob.properties().getOrDefault("cardinality", String.valueOf(rows)));
    }
    // Reading checks the vector against its checksum and this count.
    try (MemoryBudget.Lease lease = memory.reserve(3 * vector.contentSizeInBytes(), checkpoint)) {
      PositionDeleteReader.read(
          table, (DeleteFile) CorrectedEntries.withFigures(table, vector, bytes, rows));
    }
    return matches(vector, bytes, rows)
        ? Optional.empty()
        : Optional.of(wrongEntry(vector, bytes, rows));
  }

  private Map<Long, BlobMetadata> readFooter(DeleteFile vector, long bytes) {
    Map<Long, BlobMetadata> blobs = new HashMap<>();
    try (PuffinReader reader =
        Puffin.read(table.io().newInputFile(vector.location(), bytes))
            .withFileSize(bytes)
            .build()) {
      reader.fileMetadata().blobs().forEach(blob -> blobs.put(blob.offset(), blob));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (RuntimeException e) {
      // The library reports damage and a failure of the storage with the same exceptions.
      boolean damaged =
          e.getCause() instanceof JsonProcessingException
              || String.valueOf(e.getMessage())
                  .matches("(?s)(Invalid f|Unexpected footer|Unknown flag).*");
      throw damaged
          ? new RefusedFileException(
              vector, RefusedFile.Cause.DAMAGED, "its footer is not valid", null)
          : e;
    }
    return blobs;
  }

  private static boolean matches(ContentFile<?> entry, long bytes, long rows) {
    return bytes == entry.fileSizeInBytes() && rows == entry.recordCount();
  }

  private static FileFault wrongEntry(ContentFile<?> entry, long bytes, long rows) {
    return new FileFault(FileFault.Kind.ENTRY, difference(entry, bytes, rows), bytes, rows);
  }

  private static FileFault overwritten(ContentFile<?> entry, long bytes, long rows, String why) {
    return FileFault.of(
        FileFault.Kind.OVERWRITTEN,
        "seems overwritten: it " + difference(entry, bytes, rows) + ", and " + why);
  }

  private static String difference(ContentFile<?> entry, long bytes, long rows) {
    String text = "has %s, but the metadata records %d";
    List<String> parts = new ArrayList<>();
    if (bytes != entry.fileSizeInBytes()) {
      parts.add(text.formatted(Units.plural(bytes, "byte"), entry.fileSizeInBytes()));
    }
    if (rows != entry.recordCount()) {
      parts.add(text.formatted(Units.plural(rows, "row"), entry.recordCount()));
    }
    return String.join(", and ", parts);
  }
}
