package io.sinter.engine.internal.publish;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.api.Totals;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The commit record: what Sinter stores about one of its commits before sending it. Sinter knows
 * its own snapshots by these alone, since anyone can write a summary key.
 *
 * @param branchMoves the other branches that it took along
 * @param staged the ids of the staged work that it publishes
 * @param files the files that were written for it
 * @param carriedOver how many position deletes reached its inputs meanwhile, and were translated
 */
public record CommitReceipt(
    String tableUuid,
    long snapshotId,
    @Nullable Long parentId,
    long sequenceNumber,
    Instant time,
    Effect effect,
    List<Move> moves,
    List<BranchMove> branchMoves,
    List<String> staged,
    List<String> files,
    Totals removed,
    Totals added,
    long carriedOver) {
  /** A stored record may lack the branch moves. */
  public CommitReceipt {
    branchMoves = requireNonNullElse(branchMoves, List.of());
  }

  /** What the snapshot means for a writer whose commit did not see it. */
  public enum Effect {
    KEEPS_ROWS,
    /** The same rows, but in other partitions, which other equality deletes reach. */
    REPARTITIONS,
    REMOVES_ROWS,
    /** Rows that row retention had removed are back, in new files. */
    RESTORES_ROWS;

    public boolean changesRows() {
      return this == REMOVES_ROWS || this == RESTORES_ROWS;
    }
  }

  /** Data files that were retired, and the row map that says where their rows went. */
  public record Move(List<String> inputs, String rowMap) {}

  /** The heads of a branch before and after the commit, which hold the same rows. */
  public record BranchMove(long from, long to) {}

  /** {@code written} are the files of the branches' new snapshots. */
  CommitReceipt withBranchMoves(List<BranchMove> branches, List<String> written) {
    List<String> all = Stream.concat(files.stream(), written.stream()).toList();
    return new CommitReceipt(
        tableUuid,
        snapshotId,
        parentId,
        sequenceNumber,
        time,
        effect,
        moves,
        branches,
        staged,
        all,
        removed,
        added,
        carriedOver);
  }

  /** The same commit, when it is sent. */
  CommitReceipt sentAt(Instant now) {
    return new CommitReceipt(
        tableUuid,
        snapshotId,
        parentId,
        sequenceNumber,
        now,
        effect,
        moves,
        branchMoves,
        staged,
        files,
        removed,
        added,
        carriedOver);
  }

  public List<String> rowMaps() {
    return moves.stream().map(Move::rowMap).distinct().toList();
  }
}
