package io.sinter.engine.internal.publish;

import io.sinter.engine.api.Totals;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The commit record: what Sinter stores about one of its commits before sending it. Sinter knows
 * its own snapshots by these alone, since anyone can write a summary key.
 *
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
    List<String> staged,
    List<String> files,
    Totals removed,
    Totals added,
    long carriedOver) {

  /** What the snapshot means for a writer whose commit did not see it. */
  public enum Effect {
    KEEPS_ROWS,
    /** The same rows, but in other partitions, which other equality deletes reach. */
    REPARTITIONS,
    REMOVES_ROWS
  }

  /** Data files that were retired, and the row map that says where their rows went. */
  public record Move(List<String> inputs, String rowMap) {}

  public List<String> rowMaps() {
    return moves.stream().map(Move::rowMap).toList();
  }
}
