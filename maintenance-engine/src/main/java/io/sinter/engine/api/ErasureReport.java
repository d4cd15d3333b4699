package io.sinter.engine.api;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What may still hold rows that were deleted from a table. Sinter does not know their values, so it
 * names all that it cannot show to be free of them.
 *
 * @param snapshotId the head of main at that time, or null if the table had none
 */
public record ErasureReport(Instant time, @Nullable Long snapshotId, List<Holder> holders) {

  /** The places where a deleted row, its key or its partition value can be. */
  public enum Kind {
    DATA_FILES,
    DELETE_FILES,
    SNAPSHOTS,
    TAG,
    BRANCH,
    HOLD,
    MARKER,
    STAGED_SNAPSHOT,
    /** The history that a catalog's fixed policy, or main's own settings, ask for. */
    REQUIRED_HISTORY,
    READABLE_VIEW,
    MANIFESTS,
    METADATA_FILES,
    STATISTICS_FILES,
    QUEUED_FILES,
    SPARED_FILES,
    UNREFERENCED_FILES,
    UNCOMMITTED_FILES,
    OLD_VERSIONS,
    ROW_MAPS,
    STORE_RECORDS,
    /** The catalog may keep history, or share files, in ways that Sinter cannot see. */
    CATALOG;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /**
   * One such place.
   *
   * @param name that of a tag, branch, hold or streaming writer, or a staged snapshot's id
   * @param count the snapshots, files or records
   * @param since when its oldest deleted row was deleted, as far as the table still shows that
   * @param blocked whether it stays until a person acts, even under a deadline
   * @param detail what it is, and how it goes
   */
  public record Holder(
      Kind kind,
      @Nullable String name,
      long count,
      long bytes,
      @Nullable Instant since,
      boolean blocked,
      String detail) {

    /** Such as "tag audit". */
    public String label() {
      return name == null ? kind.toString() : kind + " " + name;
    }
  }

  public List<Holder> blockers() {
    return holders.stream().filter(Holder::blocked).toList();
  }

  /** When the oldest row that is still held was deleted. */
  public Optional<Instant> oldestDeletion() {
    return holders.stream()
        .flatMap(holder -> Stream.ofNullable(holder.since()))
        .min(Comparator.naturalOrder());
  }

  public String describe() {
    return holders.isEmpty()
        ? "Nothing holds deleted rows."
        : holders.stream()
            .map(Holder::label)
            .collect(joining(", ", "Deleted rows may still be in: ", "."));
  }
}
