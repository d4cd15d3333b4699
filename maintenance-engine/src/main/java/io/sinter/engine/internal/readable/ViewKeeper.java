package io.sinter.engine.internal.readable;

import io.sinter.engine.internal.plan.UnsupportedFeatures;
import io.sinter.engine.internal.publish.GatedCommit;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.publish.VisibleHistory;
import io.sinter.engine.internal.storage.BulkDeletion;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.MemoryBudget;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Moves one table's {@link ReadableView} along behind main. All that it holds follows from main's
 * files, so a new one can take over at any time. One thread at a time may use it.
 */
public final class ViewKeeper implements AutoCloseable {
  /** After so many tries it catches up under the gate, or a quick writer would always be ahead. */
  private static final int TRIES_OUTSIDE_GATE = 2;

  private static final int MAX_TRIES = 10;

  private final MemoryBudget budget;
  private final Path spillFolder;
  private SnapshotConverter converter;

  /** The snapshot at which it left the tag, and whose files the next copy may use. */
  private @Nullable Long published;

  /** All that a copy depends on. */
  private record Source(long snapshotId, int schemaId, int formatVersion) {
    static Source of(FrozenTable table) {
      return new Source(
          table.currentSnapshot().snapshotId(), table.schema().schemaId(), table.formatVersion());
    }
  }

  private @Nullable Source followed;
  private boolean needsCopy;

  public ViewKeeper(MemoryBudget budget, Path spillFolder) {
    this.budget = budget;
    this.spillFolder = spillFolder;
    this.converter = new SnapshotConverter(budget, spillFolder);
  }

  /**
   * Brings the view up to the head of main. It uses the gate, the progress and the ownership of the
   * context.
   *
   * @param table just loaded
   * @return whether it committed
   */
  public boolean update(Table table, RunContext context) {
    Update update = new Update(table, context);
    try {
      return update.run();
    } catch (SnapshotConverter.ViewMemoryException e) {
      close();
      converter = new SnapshotConverter(budget, spillFolder);
      followed = null;
      throw e;
    } finally {
      update.end();
    }
  }

  /**
   * Removes the tag. Its copies are left to expiry.
   *
   * @return whether there was one
   */
  public static boolean remove(Table table, RunContext context) {
    if (ReadableView.of(FrozenTable.of(table).metadata()).isEmpty()) {
      return false;
    }
    GatedCommit.Result result =
        new GatedCommit(table, context)
            .attempt(head -> ReadableView.of(head.metadata()).map(view -> ViewCommits.untag(head)));
    if (result.cause() != null) {
      throw result.failure();
    }
    return true;
  }

  @Override
  public void close() {
    converter.close();
  }

  /** One call of {@link #update}. */
  private final class Update {
    private final Table table;
    private final RunContext host;
    private final ViewContext context;
    private final GatedCommit commit;

    /** The files that it has written, and that no commit has named. */
    private final Set<String> unsent = ConcurrentHashMap.newKeySet();

    private SnapshotConverter.@Nullable Copy copy;
    private @Nullable Long sent;
    private boolean hasUnpublishedFiles;

    Update(Table table, RunContext host) {
      this.table = table;
      this.host = host;
      this.context = new ViewContext(host);
      this.commit = new GatedCommit(table, host);
    }

    boolean run() {
      FrozenTable head = FrozenTable.of(table);
      for (int tries = 0; tries < MAX_TRIES; tries++) {
        context.checkpoint();
        if (head.currentSnapshot() == null) {
          return remove(table, host);
        } else if (!prepare(head)) {
          return false;
        }
        sent = null;
        boolean mayCatchUp = tries >= TRIES_OUTSIDE_GATE;
        GatedCommit.Result result = commit.attempt(newest -> change(newest, mayCatchUp));
        head = result.cause() == null ? result.base() : commit.reload();
        if (result.status() == GatedCommit.Status.COMMITTED
            || (sent != null && sent.equals(tagOf(head)))) {
          published = sent;
          hasUnpublishedFiles = false;
          return true;
        } else if (result.cause() != null && isSameVersion(head, result.base())) {
          throw result.failure();
        }
      }
      throw new IllegalStateException(
          "A writer that bypasses Sinter got in the way of all "
              + MAX_TRIES
              + " attempts. Have it commit through Sinter.");
    }

    /** Does the slow work for this version of the table. False if its view is up to date. */
    private boolean prepare(FrozenTable head) {
      SnapshotRef ref = head.metadata().ref(ReadableView.REF);
      if (ref != null && ref.isBranch()) {
        throw new IllegalStateException(
            "The table has a branch named " + ReadableView.REF + ". Rename or drop it.");
      } else if (!Objects.equals(published, tagOf(head))) {
        published = tagOf(head);
        forgetFiles();
      }
      Source source = Source.of(head);
      if (!source.equals(followed)) {
        requireSupported(head);
        followed = null;
        copy = null;
        needsCopy = converter.follow(head, context);
        followed = source;
      }
      if (ReadableView.of(head.metadata()).filter(view -> shows(view, source)).isPresent()) {
        return false;
      } else if (!needsCopy) {
        forgetFiles();
      } else if (copy == null) {
        hasUnpublishedFiles = true;
        copy = converter.write(head, context, unsent::add);
      }
      return true;
    }

    private boolean shows(ReadableView view, Source source) {
      return view.sourceId() == source.snapshotId()
          && view.isCopy() == needsCopy
          && (!needsCopy || Objects.equals(view.snapshot().schemaId(), source.schemaId()));
    }

    private Optional<GatedCommit.Update> change(FrozenTable head, boolean mayCatchUp) {
      if (head.currentSnapshot() == null
          || !(mayCatchUp || Source.of(head).equals(followed))
          || !prepare(head)) {
        return Optional.empty();
      }
      if (copy == null) {
        sent = head.currentSnapshot().snapshotId();
        return Optional.of(ViewCommits.tagHead(head));
      }
      sent = copy.snapshot().snapshotId();
      // The conflict that a commit gets may be that of its second sending, so its files stay.
      unsent.removeAll(copy.files());
      return Optional.of(ViewCommits.tagCopy(head, copy));
    }

    void end() {
      if (hasUnpublishedFiles) {
        forgetFiles();
      }
      if (!unsent.isEmpty()) {
        // What cannot be deleted now is an orphan like any other.
        BulkDeletion.delete(table.io(), List.copyOf(unsent));
      }
    }

    private void forgetFiles() {
      converter.forgetFiles();
      copy = null;
    }
  }

  private static void requireSupported(FrozenTable head) {
    if (VisibleHistory.of(head) != VisibleHistory.COMPLETE) {
      throw new IllegalStateException(
          "The catalog shows only the newest snapshot, so it cannot keep a second one for readers.");
    }
    UnsupportedFeatures.whyNotWritable(head)
        .ifPresent(
            problem -> {
              throw new IllegalStateException(problem);
            });
  }

  private static @Nullable Long tagOf(FrozenTable table) {
    SnapshotRef ref = table.metadata().ref(ReadableView.REF);
    return ref == null ? null : ref.snapshotId();
  }

  private static boolean isSameVersion(FrozenTable one, FrozenTable other) {
    return Objects.equals(
        one.metadata().metadataFileLocation(), other.metadata().metadataFileLocation());
  }
}
