package io.sinter.engine.internal.protect;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.internal.files.SnapshotFiles;
import java.util.HashSet;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/**
 * Holds the manifests of appends that follow one another on one branch against the {@link
 * AppendRule}, since a summary is only its writer's word.
 */
final class AppendedFileCheck {
  private final Set<String> appended = new HashSet<>();
  private @Nullable SnapshotFiles start;

  /** {@code head} is the branch that the commit is to follow. */
  void check(SnapshotFiles head, ParsedCommit commit) throws CommitConflictException {
    start = requireNonNullElse(start, head);
    Set<String> own = new HashSet<>();
    for (ParsedCommit.Step step : commit.steps()) {
      SnapshotDiff change = step.change();
      if (!change.removedData().isEmpty()) {
        throw new CommitConflictException("it removes data files");
      }
      SnapshotFiles same = start.select(change.addedData().keySet());
      for (ContentFile<?> file : change.added()) {
        if (!(file instanceof DataFile)) {
          throw new CommitConflictException("it adds delete files");
        } else if (file.specId() != head.table().spec().specId()) {
          throw new CommitConflictException("the partition spec has changed");
        } else if (appended.contains(file.location())
            || same.dataFile(file.location()).isPresent()) {
          throw new CommitConflictException("the table already has " + file.location());
        }
        own.add(file.location());
      }
    }
    appended.addAll(own);
  }
}
