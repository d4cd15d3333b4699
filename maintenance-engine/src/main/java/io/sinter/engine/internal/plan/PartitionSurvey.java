package io.sinter.engine.internal.plan;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.ManifestSummary.Entry;
import io.sinter.engine.internal.files.ManifestSummary.Kind;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.policy.FileSizes;
import io.sinter.engine.internal.policy.RowOrder;
import io.sinter.engine.internal.policy.SortLabel;
import io.sinter.engine.internal.storage.FrozenTable;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the partitions that may need a compaction, from the summaries of manifests alone. It may
 * overstate the work in a partition, and never understates it. {@link PartitionPlanner} decides.
 */
final class PartitionSurvey {
  /**
   * A partition that is worth a closer look.
   *
   * @param data the hashes of the data files that the run may rewrite, the oldest first
   * @param deletes the hashes of the delete files that may leave
   * @param reach how many further data files its equality deletes may apply to
   * @param gain the most by which its files could become fewer
   * @param urgent whether it may have work whose point is not the number of files
   */
  record Candidate(
      PartitionId partition,
      LongList data,
      LongList deletes,
      int reach,
      long gain,
      boolean urgent) {
    int size() {
      return data.size() + deletes.size();
    }
  }

  /** The file-scoped deletes of one data file. */
  private static final class Deleted {
    long rows;
    boolean hasVector;
    @Nullable Entry file;
  }

  private final FrozenTable table;
  private final JobRequest request;
  private final FilteredFiles filtered;
  private final RunType type;
  private final FileSizes sizes;
  private final boolean skipsSorted;

  /** Null unless this run sorts whole partitions. */
  private final @Nullable SortLabel wanted;

  private final Long2ObjectMap<Deleted> deletedByFile = new Long2ObjectOpenHashMap<>();
  private boolean hasGlobalDeletes;

  private PartitionSurvey(FrozenTable table, JobRequest request, FilteredFiles filtered) {
    this.filtered = filtered;
    this.table = table;
    this.request = request;
    this.type = request.type();
    this.sizes = request.policy().fileSizes();
    this.skipsSorted = PartitionPlanner.skipsSortedFiles(table, request);
    this.wanted =
        type == RunType.FULL
            ? RowOrder.of(table, request.policy())
                .map(order -> SortLabel.of(order, table, request.policy()))
                .orElse(null)
            : null;
  }

  /** The greatest gain comes first. */
  static List<Candidate> of(SnapshotFiles files, JobRequest request, FilteredFiles filtered) {
    PartitionSurvey survey = new PartitionSurvey(files.table(), request, filtered);
    Map<PartitionId, Tally> tallies =
        files.index().byPartition(partition -> survey.new Tally(partition), Tally::add);
    files
        .index()
        .forEachDeleteFile(
            file -> {
              if (survey.mayLeave(file, tallies)) {
                requireNonNull(tallies.get(file.partition())).leaving.add(file.hash());
              }
            });
    return tallies.values().stream()
        .filter(tally -> filtered.hasPartition(tally.partition))
        .filter(tally -> tally.mayRewrite() || !tally.leaving.isEmpty())
        .map(Tally::candidate)
        .sorted(Comparator.comparingLong(Candidate::gain).reversed())
        .toList();
  }

  /** The deletes of a file that stays are the most common kind, and need no look. */
  private boolean mayLeave(Entry deletes, Map<PartitionId, Tally> tallies) {
    if (!deletes.isFileScoped()) {
      return true;
    }
    Deleted deleted = deletedByFile.get(deletes.target());
    Entry target = deleted.file;
    if (target == null
        || target.sequenceNumber() > deletes.sequenceNumber()
        || (deleted.hasVector && deletes.kind() != Kind.VECTOR)) {
      return true;
    }
    Tally home = requireNonNull(tallies.get(target.partition()));
    return home.mayRewrite() && home.isInput(target);
  }

  /** The files of one partition so far. Its delete files come first. */
  private final class Tally {
    private final PartitionId partition;
    private final LongList inputs = new LongArrayList();
    private final LongList inputSizes = new LongArrayList();
    private final LongList leaving = new LongArrayList();
    private int dataFiles;
    private long rowsDeletedAnywhere;
    private boolean hasSharedPositions;
    private boolean hasEqualityDeletes;
    private boolean hasDeletes;
    private boolean mayBeHeavilyDeleted;
    private boolean allFromFull = true;

    /** The one sort that wrote all its files, if there is one. */
    private @Nullable SortLabel sort;

    private long filesSaved = -1;

    Tally(PartitionId partition) {
      this.partition = partition;
    }

    void add(Entry file) {
      if (file.kind() == Kind.DATA) {
        addData(file);
        return;
      }
      hasDeletes = true;
      if (file.isFileScoped()) {
        Deleted deleted = deletedByFile.computeIfAbsent(file.target(), hash -> new Deleted());
        deleted.rows += Math.max(0, file.rows());
        deleted.hasVector |= file.kind() == Kind.VECTOR;
      } else if (file.kind() == Kind.PARTITION_POSITIONS) {
        rowsDeletedAnywhere += Math.max(0, file.rows());
        hasSharedPositions = true;
      } else {
        hasEqualityDeletes = true;
        hasGlobalDeletes |= DeleteIndex.isGlobal(table, partition.specId());
      }
    }

    private void addData(Entry file) {
      Deleted deleted = deletedByFile.get(file.hash());
      if (deleted != null) {
        deleted.file = file;
        hasDeletes = true;
      }
      SortLabel label = file.traits().sort();
      sort = dataFiles++ == 0 || (label != null && label.equals(sort)) ? label : null;
      allFromFull &= file.traits().fromFull();
      mayBeHeavilyDeleted |= mayBeHeavilyDeleted(file);
      if (isInput(file)) {
        inputs.add(file.hash());
        inputSizes.add(file.bytes());
      }
    }

    boolean isInput(Entry file) {
      if (!filtered.hasDataFile(file.hash())) {
        return false;
      } else if (type == RunType.ERASE) {
        return hasSharedPositions || deletedByFile.containsKey(file.hash());
      } else if (type == RunType.LITE) {
        return sizes.isFragment(file.bytes()) && !(skipsSorted && file.traits().sort() != null);
      }
      return type == RunType.FULL || sizes.isUndersized(file.bytes()) || mayBeHeavilyDeleted(file);
    }

    private boolean mayBeHeavilyDeleted(Entry file) {
      Deleted deleted = deletedByFile.get(file.hash());
      return type != RunType.LITE
          && FileSelector.isHeavilyDeleted(
              rowsDeletedAnywhere + (deleted == null ? 0 : deleted.rows), file.rows());
    }

    boolean mayRewrite() {
      if (type == RunType.ERASE) {
        return !inputs.isEmpty();
      }
      return type == RunType.FULL
          ? dataFiles > 0 && !isAsFullLeftIt()
          : filesSaved() > 0 || mayBeHeavilyDeleted;
    }

    private boolean isAsFullLeftIt() {
      if (hasDeletes || hasGlobalDeletes || isInOldSpec()) {
        return false;
      } else if (wanted == null) {
        return allFromFull && !request.manual();
      }
      return sort != null
          && sort.order().equals(wanted.order())
          && (!request.manual() || sort.form().equals(wanted.form()));
    }

    private boolean isInOldSpec() {
      return partition.specId() != table.spec().specId();
    }

    /** No file counts as larger than the target, so no choice among them could save more. */
    private long filesSaved() {
      if (filesSaved < 0) {
        long[] bytes = inputSizes.toLongArray();
        Arrays.sort(bytes);
        int count = type == RunType.LITE ? FileSelector.fragmentsWorthMerging(bytes) : bytes.length;
        long total = Arrays.stream(bytes, 0, count).map(one -> Math.min(one, sizes.target())).sum();
        filesSaved = Math.max(0, count - sizes.filesNeeded(total));
      }
      return filesSaved;
    }

    Candidate candidate() {
      boolean rewrites = mayRewrite();
      LongList data = rewrites ? inputs : LongList.of();
      return new Candidate(
          partition,
          data,
          leaving,
          hasEqualityDeletes ? dataFiles - data.size() : 0,
          (rewrites ? filesSaved() : 0) + leaving.size(),
          rewrites
              && (mayBeHeavilyDeleted
                  || (type == RunType.FULL && (wanted != null || isInOldSpec()))));
    }
  }
}
