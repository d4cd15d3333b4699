package io.sinter.engine.internal.files;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Interner;
import io.sinter.engine.api.RunType;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.engine.internal.policy.SortLabel;
import io.sinter.engine.internal.rewrite.FormerSpecs;
import io.sinter.engine.internal.storage.OutputFiles;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.ScanTaskUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The live entries of one manifest, in about 44 bytes each. It is made from the entries themselves,
 * since the partition bounds in a manifest list are a client's word, and may be wrong or missing.
 */
public final class ManifestSummary {
  /** Where writers do not cluster their manifests, each manifest has all partitions. */
  private static final Interner<PartitionId> PARTITIONS = Interner.newWeakInterner();

  /** What a file is, and so how the data files that it applies to are found. */
  public enum Kind {
    DATA,
    EQUALITY,
    /** A deletion vector, for the data file that its entry names in whatever partition. */
    VECTOR,
    /** Position deletes for the one data file that their entry names, in whatever partition. */
    FILE_POSITIONS,
    /** Position deletes for any data files of their own partition. */
    PARTITION_POSITIONS
  }

  /**
   * A file's kind, and what its name says of how it was written.
   *
   * @param rewritten whether a job of Sinter's wrote it
   * @param moved whether it has {@link FormerSpecs}
   */
  public record Traits(
      Kind kind, boolean rewritten, boolean fromFull, boolean moved, @Nullable SortLabel sort) {}

  /** One listing of a file. */
  public final class Entry {
    private final int position;

    private Entry(int position) {
      this.position = position;
    }

    /** The {@link LocationHash} of the file. */
    public long hash() {
      return hashes[position];
    }

    public PartitionId partition() {
      return partitions[position];
    }

    public Traits traits() {
      return traits[position];
    }

    public Kind kind() {
      return traits[position].kind();
    }

    /** Of a vector, only its part of the Puffin file. */
    public long bytes() {
      return bytes[position];
    }

    public long rows() {
      return rows[position];
    }

    public long sequenceNumber() {
      return sequenceNumbers[position];
    }

    /** That of the snapshot which added the file. A rewrite gives its rows an older one. */
    public long fileSequenceNumber() {
      return fileSequenceNumbers[position];
    }

    public boolean isFileScoped() {
      return kind() == Kind.VECTOR || kind() == Kind.FILE_POSITIONS;
    }

    /** The hash of the data file that a {@linkplain #isFileScoped file-scoped} delete names. */
    public long target() {
      return targets[position];
    }

    public Totals totals() {
      return switch (kind()) {
        case DATA -> new Totals(1, bytes(), 0, 0, 0, 0);
        case EQUALITY -> new Totals(0, 0, 0, 0, 1, bytes());
        case VECTOR, FILE_POSITIONS, PARTITION_POSITIONS -> new Totals(0, 0, 1, bytes(), 0, 0);
      };
    }
  }

  private final long[] hashes;
  private final long[] bytes;
  private final long[] rows;
  private final long[] sequenceNumbers;
  private final long[] fileSequenceNumbers;
  private final long[] targets;
  private final PartitionId[] partitions;
  private final Traits[] traits;
  private final int[] byHash;
  private final Set<Integer> equalityColumns;
  private final int heapBytes;

  private ManifestSummary(Builder from) {
    this.hashes = from.hashes.toLongArray();
    this.bytes = from.bytes.toLongArray();
    this.rows = from.rows.toLongArray();
    this.sequenceNumbers = from.sequenceNumbers.toLongArray();
    this.fileSequenceNumbers =
        from.fileSequenceNumbers.equals(from.sequenceNumbers)
            ? sequenceNumbers
            : from.fileSequenceNumbers.toLongArray();
    this.targets = from.targets.toLongArray();
    this.partitions = from.partitions.toArray(PartitionId[]::new);
    this.traits = from.traits.toArray(Traits[]::new);
    this.equalityColumns = Set.copyOf(from.equalityColumns);
    this.byHash = IntStream.range(0, hashes.length).toArray();
    IntArrays.quickSort(byHash, (one, other) -> Long.compare(hashes[one], hashes[other]));
    long weight =
        700
            + 44L * hashes.length
            + (fileSequenceNumbers == sequenceNumbers ? 0 : 8L * hashes.length)
            + 8L * targets.length
            + 48L * from.distinctPartitions.size()
            + 64L * from.distinctTraits.size();
    this.heapBytes = (int) Math.min(Integer.MAX_VALUE, weight);
  }

  public int size() {
    return hashes.length;
  }

  /** {@code position} counts the live entries from 0. */
  Entry entry(int position) {
    return new Entry(position);
  }

  Set<Integer> equalityColumns() {
    return equalityColumns;
  }

  /** Roughly, and with a share of the partitions that it has in common with others. */
  int heapBytes() {
    return heapBytes;
  }

  /** The positions of the entries that have one of the hashes. */
  RoaringBitmap positionsOf(LongSet wanted) {
    RoaringBitmap found = new RoaringBitmap();
    if (wanted.size() > size() / 16) {
      for (int position = 0; position < size(); position++) {
        if (wanted.contains(hashes[position])) {
          found.add(position);
        }
      }
    } else {
      wanted.forEach(
          hash -> {
            for (int at = firstNotBelow(hash); at < size() && hashes[byHash[at]] == hash; at++) {
              found.add(byHash[at]);
            }
          });
    }
    return found;
  }

  private int firstNotBelow(long hash) {
    int low = 0;
    for (int high = size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (hashes[byHash[middle]] < hash) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Takes the live files of a manifest, in their order. */
  static final class Builder {
    private final LongArrayList hashes = new LongArrayList();
    private final LongArrayList bytes = new LongArrayList();
    private final LongArrayList rows = new LongArrayList();
    private final LongArrayList sequenceNumbers = new LongArrayList();
    private final LongArrayList fileSequenceNumbers = new LongArrayList();
    private final LongArrayList targets = new LongArrayList();
    private final List<PartitionId> partitions = new ArrayList<>();
    private final List<Traits> traits = new ArrayList<>();
    private final Map<PartitionId, PartitionId> distinctPartitions = new HashMap<>();
    private final Map<Traits, Traits> distinctTraits = new HashMap<>();
    private final Set<Integer> equalityColumns = new HashSet<>();
    private final List<String> labels = JobRegistry.types().stream().map(String::valueOf).toList();

    void add(ContentFile<?> file) {
      hashes.add(LocationHash.of(file.location()));
      bytes.add(ScanTaskUtil.contentSizeInBytes(file));
      rows.add(file.recordCount());
      sequenceNumbers.add((long) requireNonNullElse(file.dataSequenceNumber(), 0L));
      fileSequenceNumbers.add((long) requireNonNullElse(file.fileSequenceNumber(), 0L));
      partitions.add(distinctPartitions.computeIfAbsent(PartitionId.of(file), PARTITIONS::intern));
      Traits found =
          file instanceof DeleteFile deletes
              ? new Traits(addDeletes(deletes), false, false, false, null)
              : traitsOf((DataFile) file);
      traits.add(distinctTraits.computeIfAbsent(found, same -> same));
    }

    ManifestSummary build() {
      return new ManifestSummary(this);
    }

    private Kind addDeletes(DeleteFile file) {
      String target = ContentFileUtil.referencedDataFileLocation(file);
      targets.add(target == null ? 0 : LocationHash.of(target));
      if (DeleteIndex.isEquality(file)) {
        equalityColumns.addAll(requireNonNullElse(file.equalityFieldIds(), List.of()));
        return Kind.EQUALITY;
      } else if (target == null) {
        return Kind.PARTITION_POSITIONS;
      }
      return ContentFileUtil.isDV(file) ? Kind.VECTOR : Kind.FILE_POSITIONS;
    }

    private Traits traitsOf(DataFile file) {
      if (!file.location().startsWith("sinter-", file.location().lastIndexOf('/') + 1)) {
        return new Traits(Kind.DATA, false, false, false, null);
      }
      return new Traits(
          Kind.DATA,
          labels.stream().anyMatch(label -> OutputFiles.hasLabel(file, label)),
          OutputFiles.hasLabel(file, RunType.FULL.toString()),
          !FormerSpecs.of(file).isEmpty(),
          SortLabel.of(file).orElse(null));
    }
  }
}
