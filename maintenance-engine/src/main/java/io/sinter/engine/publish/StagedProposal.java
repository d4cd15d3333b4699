package io.sinter.engine.publish;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.deletes.PositionDeleteFiles;
import io.sinter.engine.layout.Layout;
import io.sinter.engine.layout.Layouts;
import io.sinter.engine.rewrite.Staged;
import io.sinter.engine.snapshot.Edit;
import io.sinter.engine.snapshot.PositionEdit;
import io.sinter.engine.snapshot.SnapshotWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Staged compaction work as one snapshot: rewrites as a {@code replace}, or else conversions. */
public abstract sealed class StagedProposal implements Proposal
    permits RewriteProposal, ConversionProposal {
  private final Layouts layouts;
  private final Map<Staged.Origin, Review> reviews = new HashMap<>();
  private final Map<String, String> refused = new HashMap<>();
  final Map<String, String> notes;

  StagedProposal(Layouts layouts, Map<String, String> notes) {
    this.layouts = layouts;
    this.notes = notes;
  }

  public static StagedProposal ofRewrites(
      List<Staged.Rewritten> work, Layouts layouts, Map<String, String> notes) {
    return new RewriteProposal(work, false, layouts, notes);
  }

  /** Rewrites that leave live rows out, as a {@code delete} or an {@code overwrite}. */
  public static StagedProposal ofRemovals(
      List<Staged.Rewritten> work, Layouts layouts, Map<String, String> notes) {
    return new RewriteProposal(work, true, layouts, notes);
  }

  public static StagedProposal ofConversions(
      List<Staged.Converted> work, Layouts layouts, Map<String, String> notes) {
    return new ConversionProposal(work, layouts, notes);
  }

  @Override
  public final Optional<Draft> against(
      Layout head, SnapshotWriter writer, PositionDeleteFiles deletes) {
    reviews.clear();
    refused.clear();
    Edit edit = new Edit();
    return draft(head, writer, edit, new PositionEdit(head, edit, deletes));
  }

  /** Why the last head did not take this work, in words that follow "because". */
  public Optional<String> whyRefused(Staged work) {
    return Optional.ofNullable(refused.get(work.id()));
  }

  abstract Optional<Draft> draft(
      Layout head, SnapshotWriter writer, Edit edit, PositionEdit positions);

  Review review(Staged work, Layout head) throws Review.Stale {
    Review review = reviews.get(work.origin());
    if (review == null) {
      review = Review.of(work.origin(), head, layouts);
      reviews.put(work.origin(), review);
    }
    return review;
  }

  void refuse(Staged work, Review.Stale cause) {
    refused.put(work.id(), requireNonNull(cause.getMessage()));
  }
}
