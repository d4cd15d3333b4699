package io.sinter.engine.internal.ownership;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.api.SizedFile;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One table's files that wait to be deleted. Each change is durable when its method returns. */
public interface DeletionQueue {
  /**
   * An expiry that is about to be committed, so that the next run can finish it.
   *
   * @param refs the aged branches and tags that go with it, and the snapshots that they name
   * @param roots the snapshots that are to stay and lose their parents, until they have
   */
  record PendingExpiry(Set<Long> snapshots, Map<String, Long> refs, Set<Long> roots) {
    public PendingExpiry {
      // A stored one may lack the field.
      roots = requireNonNullElse(roots, Set.of());
    }

    public PendingExpiry(Set<Long> snapshots, Map<String, Long> refs) {
      this(snapshots, refs, Set.of());
    }

    public static PendingExpiry ofRoots(Set<Long> roots) {
      return new PendingExpiry(Set.of(), Map.of(), roots);
    }

    public PendingExpiry withRoots(Set<Long> others) {
      return new PendingExpiry(snapshots, refs, others);
    }

    public boolean hasWork() {
      return !snapshots.isEmpty() || !refs.isEmpty() || !roots.isEmpty();
    }
  }

  /** Enters files. One that waits already keeps the earlier of its two times. */
  void add(List<SizedFile> files, Instant due);

  /** The files that are due by {@code time}, ordered by location, starting past {@code after}. */
  List<SizedFile> due(Instant time, String after, int limit);

  /**
   * Records that files are gone.
   *
   * @param retained the locations of those whose bytes storage keeps, as a bucket with versions
   *     does
   */
  void markDeleted(List<SizedFile> files, Set<String> retained);

  /** Records that files are to stay after all. */
  void markSpared(List<SizedFile> files, String reason);

  /** Why nothing may be deleted at present. */
  Optional<String> suspension();

  /** Lets nothing more be deleted until a person has looked. */
  void suspend(String reason);

  Optional<PendingExpiry> pendingExpiry();

  /** Replaces the intent; null says that it is finished. */
  void setPendingExpiry(@Nullable PendingExpiry pending);
}
