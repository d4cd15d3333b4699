package io.sinter.engine.internal.cleanup;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.files.LiveManifestEntries;
import io.sinter.engine.internal.files.LocationHash;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.plan.ActiveRefusals;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.plan.UnsupportedFeatures;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.storage.Parallel;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that are past their retention, in up to about one batch of files.
 *
 * @param byFile the positions of the old rows. A refused file that may have some is listed too.
 * @param allOld the hashes of all the table's files whose stats show that they have no other rows
 * @param partial whether files are left that were not looked at
 */
record OldRows(Map<String, RoaringBitmap> byFile, LongSet allOld, boolean partial) {
  static OldRows find(
      SnapshotFiles head,
      RetentionCutoff cutoff,
      JobRequest request,
      List<String> warnings,
      RunContext context) {
    LongSet allOld = new LongOpenHashSet();
    LongSet others = new LongOpenHashSet();
    LongList suspects = new LongArrayList();
    for (ManifestFile manifest : head.manifests()) {
      context.progress().checkpoint();
      if (manifest.content() == ManifestContent.DATA) {
        LiveManifestEntries.forEachLive(
            head.table(),
            manifest,
            file -> {
              RetentionCutoff.RowAges ages = cutoff.classify(file);
              long hash = LocationHash.of(file.location());
              (ages == RetentionCutoff.RowAges.ALL_OLD ? allOld : others).add(hash);
              if (ages != RetentionCutoff.RowAges.NONE_OLD) {
                suspects.add(hash);
              }
            });
      }
    }
    // Where two files share a hash, only reading them tells which is which.
    allOld.removeAll(others);

    Map<String, RoaringBitmap> old = new HashMap<>();
    int next = 0;
    for (int found = 0; next < suspects.size() && found <= head.batchFiles() / 2; ) {
      int end = Math.min(suspects.size(), next + head.batchFiles());
      SnapshotFiles files = head.selectHashes(new LongOpenHashSet(suspects.subList(next, end)));
      ActiveRefusals refusals = new ActiveRefusals(files, request.refused());
      List<DataFile> toRead = new ArrayList<>();
      for (DataFile file : files.dataFiles()) {
        Optional<String> obstacle = UnsupportedFeatures.whyNotRewritable(files, file);
        if (obstacle.isPresent()) {
          warnings.add("Old rows may stay because " + obstacle.get());
        } else if (allOld.contains(LocationHash.of(file.location()))) {
          old.put(file.location(), RoaringBitmap.bitmapOfRange(0, file.recordCount()));
        } else {
          toRead.add(file);
        }
      }
      old.putAll(read(toRead, cutoff, refusals, context));
      found +=
          (int)
              withoutRefused(files.dataFiles(), refusals).stream()
                  .filter(file -> old.containsKey(file.location()))
                  .count();
      next = end;
    }
    return new OldRows(old, allOld, next < suspects.size());
  }

  /** Empty if the file was refused before, or is now. */
  static Optional<RoaringBitmap> readUnlessRefused(
      DataFile file, Function<DataFile, RoaringBitmap> reader, ActiveRefusals refusals) {
    try {
      return withoutRefused(List.of(file), refusals).stream().map(reader).findAny();
    } catch (RefusedFileException e) {
      refusals.add(e);
      return Optional.empty();
    }
  }

  static List<DataFile> withoutRefused(List<DataFile> files, ActiveRefusals refusals) {
    return files.stream().filter(file -> refusals.find(file, RunType.RETENTION).isEmpty()).toList();
  }

  private static Map<String, RoaringBitmap> read(
      List<DataFile> files, RetentionCutoff cutoff, ActiveRefusals refusals, RunContext context) {
    refusals.refuseForeign(withoutRefused(files, refusals), context.ownership());
    Map<String, RoaringBitmap> old = new HashMap<>();
    Parallel.map(
            files,
            file -> {
              context.progress().checkpoint();
              RoaringBitmap positions =
                  readUnlessRefused(file, cutoff::oldRows, refusals)
                      .orElseGet(() -> RoaringBitmap.bitmapOf(0));
              positions.runOptimize();
              return Map.entry(file.location(), positions);
            })
        .stream()
        .filter(file -> !file.getValue().isEmpty())
        .forEach(file -> old.put(file.getKey(), file.getValue()));
    return old;
  }
}
