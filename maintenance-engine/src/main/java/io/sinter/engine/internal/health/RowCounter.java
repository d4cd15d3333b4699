package io.sinter.engine.internal.health;

import io.sinter.engine.internal.files.ManifestSummary.Entry;
import io.sinter.engine.internal.files.ManifestSummary.Kind;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.PositionDeleteReader;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Counts the rows of a snapshot, and opens no data file. Manifests tell what a data file has lost
 * to its one vector or delete file. Other position deletes can overlap, or name files that are
 * gone, so they are read if they are few. Equality deletes leave the count unknown.
 */
public final class RowCounter {
  private static final int MAX_FILES_READ = 100;
  private static final long MAX_BYTES_READ = 32 << 20;

  private final SnapshotFiles files;
  private final Map<Long, List<Entry>> byTarget = new HashMap<>();
  private final Map<PartitionId, List<Entry>> byPartition = new HashMap<>();

  /** The highest sequence number of the equality deletes of each partition, and of global ones. */
  private final Map<PartitionId, Long> newestEquality = new HashMap<>();

  private long newestGlobalEquality;
  private long stored;
  private long deleted;
  private boolean hasEqualityDeletes;

  /** The data files whose deletes must be read, and what those delete at least. */
  private final LongSet unsure = new LongOpenHashSet();

  private long unsureDeleted;
  private final Set<Entry> toRead = new HashSet<>();

  private RowCounter(SnapshotFiles files) {
    this.files = files;
  }

  public static RowCount count(SnapshotFiles files) {
    return new RowCounter(files).count();
  }

  private RowCount count() {
    files.index().forEachDeleteFile(this::addDeletes);
    files.index().forEachDataFile(this::addData);
    OptionalLong read = unsure.isEmpty() ? OptionalLong.of(0) : readUnsure();
    long atMost = stored - deleted - read.orElse(unsureDeleted);
    boolean exact = atMost == 0 || (read.isPresent() && !hasEqualityDeletes);
    return new RowCount(stored, exact ? Long.valueOf(atMost) : null, atMost);
  }

  private void addDeletes(Entry deletes) {
    if (deletes.isFileScoped()) {
      byTarget.computeIfAbsent(deletes.target(), target -> new ArrayList<>()).add(deletes);
    } else if (deletes.kind() == Kind.PARTITION_POSITIONS) {
      byPartition.computeIfAbsent(deletes.partition(), key -> new ArrayList<>()).add(deletes);
    } else if (files.table().spec(deletes.partition().specId()).isUnpartitioned()) {
      newestGlobalEquality = Math.max(newestGlobalEquality, deletes.sequenceNumber());
    } else {
      newestEquality.merge(deletes.partition(), deletes.sequenceNumber(), Math::max);
    }
  }

  private void addData(Entry data) {
    stored += data.rows();
    hasEqualityDeletes |=
        Math.max(newestGlobalEquality, newestEquality.getOrDefault(data.partition(), 0L))
            > data.sequenceNumber();
    List<Entry> own = applying(byTarget.getOrDefault(data.hash(), List.of()), data).toList();
    List<Entry> vectors = own.stream().filter(deletes -> deletes.kind() == Kind.VECTOR).toList();
    if (!vectors.isEmpty()) {
      // A vector takes the place of all other position deletes.
      deleted += largest(vectors, data);
      return;
    }
    // A partition can have thousands, and one more than may be read is enough to know.
    List<Entry> shared =
        applying(byPartition.getOrDefault(data.partition(), List.of()), data)
            .limit(MAX_FILES_READ + 1)
            .toList();
    if (own.size() <= 1 && shared.isEmpty()) {
      deleted += largest(own, data);
    } else {
      unsure.add(data.hash());
      unsureDeleted += largest(own, data);
      toRead.addAll(own);
      toRead.addAll(shared);
    }
  }

  /** Empty if there is too much to read, or a delete file is missing or damaged. */
  private OptionalLong readUnsure() {
    if (unsure.size() > files.batchFiles()
        || toRead.size() > MAX_FILES_READ
        || toRead.stream().mapToLong(Entry::bytes).sum() > MAX_BYTES_READ) {
      return OptionalLong.empty();
    }
    SnapshotFiles some = files.selectHashes(unsure);
    try {
      Map<String, RoaringBitmap> positions =
          PositionDeleteReader.readAll(
              some.table(), some.dataFiles(), some.deletes()::positionDeletesOf);
      return OptionalLong.of(
          positions.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum());
    } catch (RefusedFileException e) {
      return OptionalLong.empty();
    }
  }

  private static Stream<Entry> applying(List<Entry> positions, Entry data) {
    return positions.stream().filter(deletes -> deletes.sequenceNumber() >= data.sequenceNumber());
  }

  private static long largest(List<Entry> deletes, Entry data) {
    return Math.min(data.rows(), deletes.stream().mapToLong(Entry::rows).max().orElse(0));
  }
}
