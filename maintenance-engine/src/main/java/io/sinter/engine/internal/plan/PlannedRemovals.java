package io.sinter.engine.internal.plan;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.policy.Units;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a preview of a cleanup showed, and so the most that a run which confirms it may remove.
 *
 * @param refs the aged branches and tags, and the snapshots that they name
 * @param files those that go from storage, or for row retention those that lose rows
 * @param rows null unless row retention found a cut-off
 */
public record PlannedRemovals(
    Set<Long> snapshots,
    Map<String, Long> refs,
    MetadataIds metadata,
    FileDigests files,
    @Nullable Rows rows) {
  public static final PlannedRemovals NONE =
      new PlannedRemovals(
          Set.of(), Map.of(), MetadataIds.NONE, FileDigests.of(Stream.empty()), null);

  public PlannedRemovals {
    // A stored one may lack the field.
    metadata = requireNonNullElse(metadata, MetadataIds.NONE);
  }

  /**
   * The rows whose column {@code fieldId} is below {@code limit}.
   *
   * @param asOf the moment from which the days were counted
   * @param cutoff the same in words
   */
  public record Rows(long count, Instant asOf, int fieldId, long limit, String cutoff) {}

  /** Those of the candidates that the preview showed. {@code warn} is told of the others. */
  public List<SizedFile> filterConfirmed(List<SizedFile> candidates, Consumer<String> warn) {
    List<SizedFile> others =
        candidates.stream().filter(file -> !files.contains(file.location())).toList();
    if (!others.isEmpty()) {
      warn.accept("Leaving " + Units.describe(others) + " that the preview did not show.");
    }
    return candidates.stream().filter(file -> files.contains(file.location())).toList();
  }
}
