package io.sinter.engine.internal.plan;

import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.rewrite.SortPart;
import io.sinter.engine.internal.rewrite.StagedWork;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a worker is given at a time: one group, or many tiny ones. Those share the cost of a call, a
 * write to the store and a row map, and are still validated and published one by one.
 */
public record GroupBatch(List<FileGroup> groups) {
  /** So that a plan still spreads over the workers, and one of a few groups is not batched. */
  private static final int MIN_BATCHES = 16;

  private static final int MAX_GROUPS = 128;

  /** A tiny group has at most this share of what a batch may hold. */
  private static final double TINY = 1.0 / 16;

  private static final double MAX_BYTES = 16 << 20;
  private static final double MAX_FILES = 1024;

  /** The batch's row maps are held in memory, and a sorted one takes a few bytes for each row. */
  private static final double MAX_ROWS = 1 << 20;

  public static GroupBatch of(FileGroup group) {
    return new GroupBatch(List.of(group));
  }

  /** The groups of a plan, with each batch in the place of its first group. */
  public static List<GroupBatch> pack(List<FileGroup> groups, SnapshotFiles files) {
    double[] shares = groups.stream().mapToDouble(group -> shareOfBatch(group, files)).toArray();
    long tiny = Arrays.stream(shares).filter(share -> share <= TINY).count();
    long most = Math.min(MAX_GROUPS, tiny / MIN_BATCHES);
    List<List<FileGroup>> batches = new ArrayList<>();
    List<FileGroup> open = new ArrayList<>();
    double filled = 0;
    for (int index = 0; index < shares.length; index++) {
      if (shares[index] > TINY) {
        batches.add(List.of(groups.get(index)));
        continue;
      }
      if (open.isEmpty() || open.size() >= most || filled + shares[index] > 1) {
        open = new ArrayList<>();
        batches.add(open);
        filled = 0;
      }
      open.add(groups.get(index));
      filled += shares[index];
    }
    return batches.stream().map(List::copyOf).map(GroupBatch::new).toList();
  }

  public long bytes() {
    return groups.stream().mapToLong(FileGroup::bytes).sum();
  }

  /** The range of keys, if the batch is a part of a divided sort. */
  public Optional<SortPart> part() {
    return groups.size() == 1 ? Optional.ofNullable(groups.get(0).part()) : Optional.empty();
  }

  public int fileCount() {
    return groups.stream().mapToInt(group -> group.files().size()).sum();
  }

  /** The groups that rewrite rows. */
  public GroupBatch rewrites() {
    return new GroupBatch(groups.stream().filter(FileGroup::rewrites).toList());
  }

  /** The groups that gave none of this work. */
  public GroupBatch without(List<StagedWork> results) {
    if (groups.size() == results.size()) {
      return new GroupBatch(List.of());
    }
    Set<String> done = new HashSet<>();
    for (StagedWork work : results) {
      if (work instanceof StagedWork.Rewritten rewritten) {
        done.addAll(rewritten.inputs());
      } else if (work instanceof StagedWork.Converted converted) {
        done.addAll(converted.matched().keySet());
      }
    }
    return new GroupBatch(
        groups.stream().filter(group -> group.files().stream().noneMatch(done::contains)).toList());
  }

  private static double shareOfBatch(FileGroup group, SnapshotFiles files) {
    if (group.kind() == FileGroup.Kind.REPARTITION || group.kind() == FileGroup.Kind.SWEEP) {
      return 1;
    }
    long rows =
        group.files().stream()
            .mapToLong(file -> files.dataFile(file).orElseThrow().recordCount())
            .sum();
    return Math.max(
        group.bytes() / MAX_BYTES, Math.max(group.files().size() / MAX_FILES, rows / MAX_ROWS));
  }
}
