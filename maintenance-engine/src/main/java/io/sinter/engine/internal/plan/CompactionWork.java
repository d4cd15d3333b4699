package io.sinter.engine.internal.plan;

import io.sinter.engine.api.Preview.PartitionWork;
import io.sinter.engine.internal.policy.Units;
import java.util.ArrayList;
import java.util.List;

/**
 * The partitions of a compaction's plan, added up.
 *
 * @param gain how many fewer files it leaves; negative if it splits large ones
 */
public record CompactionWork(int partitions, long files, long bytes, long deleteFiles, long gain) {
  public static CompactionWork of(List<PartitionWork> parts) {
    return new CompactionWork(
        parts.size(),
        parts.stream().mapToLong(PartitionWork::files).sum(),
        parts.stream().mapToLong(PartitionWork::bytes).sum(),
        parts.stream().mapToLong(PartitionWork::deleteFiles).sum(),
        parts.stream().mapToLong(PartitionWork::gain).sum());
  }

  /** It completes "It would". */
  public String describe() {
    List<String> steps = new ArrayList<>();
    if (files > 0) {
      steps.add(
          "rewrite %s (%s)".formatted(Units.plural(files, "data file"), Units.formatSize(bytes)));
    }
    if (deleteFiles > 0) {
      steps.add("remove " + Units.plural(deleteFiles, "delete file"));
    }
    String change =
        gain == 0
            ? "as many files"
            : Units.plural(Math.abs(gain), "file") + (gain > 0 ? " fewer" : " more");
    return "%s in %s, and leave about %s"
        .formatted(String.join(" and ", steps), Units.plural(partitions, "partition"), change);
  }
}
