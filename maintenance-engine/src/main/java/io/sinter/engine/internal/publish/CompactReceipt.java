package io.sinter.engine.internal.publish;

import io.sinter.engine.internal.files.LocationHash;
import it.unimi.dsi.fastutil.longs.Long2IntMap;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.objects.Object2IntLinkedOpenHashMap;
import it.unimi.dsi.fastutil.objects.Object2IntMap;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a client's commit needs of a {@link CommitReceipt}, in twelve bytes for each retired file. A
 * row map names its inputs in full, so a file that only shares a hash with one is never remapped.
 *
 * @param inputs the hashes of the retired files, in ascending order
 * @param rowMapIndexes for each of those, its place in {@code rowMaps}
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing compares them, and lists would box each number.
public record CompactReceipt(
    String tableUuid,
    long snapshotId,
    @Nullable Long parentId,
    long sequenceNumber,
    CommitReceipt.Effect effect,
    List<CommitReceipt.BranchMove> branchMoves,
    List<String> rowMaps,
    long[] inputs,
    int[] rowMapIndexes) {

  public static CompactReceipt of(CommitReceipt receipt) {
    Object2IntMap<String> rowMaps = new Object2IntLinkedOpenHashMap<>();
    Long2IntMap indexByInput = new Long2IntOpenHashMap();
    for (CommitReceipt.Move move : receipt.moves()) {
      rowMaps.putIfAbsent(move.rowMap(), rowMaps.size());
      int index = rowMaps.getInt(move.rowMap());
      move.inputs().forEach(input -> indexByInput.put(LocationHash.of(input), index));
    }
    long[] inputs = indexByInput.keySet().longStream().sorted().toArray();
    return new CompactReceipt(
        receipt.tableUuid(),
        receipt.snapshotId(),
        receipt.parentId(),
        receipt.sequenceNumber(),
        receipt.effect(),
        receipt.branchMoves(),
        List.copyOf(rowMaps.keySet()),
        inputs,
        Arrays.stream(inputs).mapToInt(indexByInput::get).toArray());
  }

  /** Empty unless the commit retired a file with this {@link LocationHash}. */
  public Optional<String> rowMapOf(long input) {
    int found = Arrays.binarySearch(inputs, input);
    return found < 0 ? Optional.empty() : Optional.of(rowMaps.get(rowMapIndexes[found]));
  }

  public int heapBytes() {
    return 400 + 12 * inputs.length + rowMaps.stream().mapToInt(map -> 50 + map.length()).sum();
  }
}
