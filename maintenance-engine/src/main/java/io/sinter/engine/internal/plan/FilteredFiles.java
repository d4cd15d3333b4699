package io.sinter.engine.internal.plan;

import io.sinter.engine.internal.files.DeleteIndex;
import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.files.LocationHash;
import io.sinter.engine.internal.files.ManifestSummary;
import io.sinter.engine.internal.files.PartitionId;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.storage.FrozenTable;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.expressions.ManifestEvaluator;
import org.apache.iceberg.expressions.Projections;
import org.jspecify.annotations.Nullable;

/** The files of one snapshot that a run with a {@code where} filter may work on. */
final class FilteredFiles {
  /** For a run without a filter. */
  static final FilteredFiles ALL = new FilteredFiles(null);

  private final @Nullable LongSet data;
  private final Set<PartitionId> partitions = new HashSet<>();

  /** The least sequence number among the data files that are left out, by partition and in all. */
  private final Map<PartitionId, Long> oldestLeftOut = new HashMap<>();

  private long oldestLeftOutAnywhere = Long.MAX_VALUE;

  private FilteredFiles(@Nullable LongSet data) {
    this.data = data;
  }

  /** The hashes of the data files whose partition and stats allow a matching row, as in a scan. */
  static LongSet matching(SnapshotFiles head, Expression filter) {
    FrozenTable table = head.table();
    InclusiveMetricsEvaluator stats = new InclusiveMetricsEvaluator(table.schema(), filter);
    LongSet found = new LongOpenHashSet();
    for (ManifestFile manifest : head.manifests()) {
      PartitionSpec spec = table.spec(manifest.partitionSpecId());
      Expression projected = Projections.inclusive(spec).project(filter);
      if (manifest.content() == ManifestContent.DATA
          && ManifestEvaluator.forPartitionFilter(projected, spec, true).eval(manifest)) {
        Evaluator partition = new Evaluator(spec.partitionType(), projected);
        LiveManifestEntries.forEachLive(
            table,
            manifest,
            file -> {
              if (partition.eval(file.partition()) && stats.eval(file)) {
                found.add(LocationHash.of(file.location()));
              }
            });
      }
    }
    return found;
  }

  /** {@code written} are the run's own outputs, which it may have to merge or sort again. */
  static FilteredFiles of(SnapshotFiles head, LongSet matching, Set<String> written) {
    LongSet data = LocationHash.of(written);
    data.addAll(matching);
    FilteredFiles files = new FilteredFiles(data);
    head.index().forEachDataFile(files::add);
    return files;
  }

  boolean isEmpty() {
    return data != null && partitions.isEmpty();
  }

  boolean hasDataFile(long hash) {
    return data == null || data.contains(hash);
  }

  boolean hasPartition(PartitionId partition) {
    return data == null || partitions.contains(partition);
  }

  /** An equality delete must stay as long as it may apply to a file that is left out. */
  boolean mayRemove(FrozenTable table, DeleteFile deletes) {
    if (!DeleteIndex.isEquality(deletes)) {
      return true;
    }
    return deletes.dataSequenceNumber()
        <= (DeleteIndex.isGlobal(table, deletes.specId())
            ? oldestLeftOutAnywhere
            : oldestLeftOut.getOrDefault(PartitionId.of(deletes), Long.MAX_VALUE));
  }

  private void add(ManifestSummary.Entry file) {
    if (hasDataFile(file.hash())) {
      partitions.add(file.partition());
    } else {
      oldestLeftOut.merge(file.partition(), file.sequenceNumber(), Math::min);
      oldestLeftOutAnywhere = Math.min(oldestLeftOutAnywhere, file.sequenceNumber());
    }
  }
}
