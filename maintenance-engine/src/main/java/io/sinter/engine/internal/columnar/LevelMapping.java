package io.sinter.engine.internal.columnar;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How the levels of a node in a file's schema relate to those of the same node in the output. They
 * differ where a field became optional, or where a writer stored a required field as optional.
 *
 * @param above the output's definition level for each stored level at which the node is missing
 * @param definition the output's definition level at which the node is there
 * @param repetition the node's repetition level, which is the same on both sides
 */
record LevelMapping(List<Integer> above, int definition, int repetition) {
  /** A null where the output allows none. */
  static final int FORBIDDEN = -1;

  static final LevelMapping ROOT = new LevelMapping(List.of(), 0, 0);

  /** The levels of a field inside this node. */
  LevelMapping descend(boolean storedOptional, boolean outputOptional) {
    List<Integer> missing = new ArrayList<>(above);
    if (storedOptional) {
      missing.add(outputOptional ? definition : FORBIDDEN);
    }
    return new LevelMapping(
        List.copyOf(missing), definition + (outputOptional ? 1 : 0), repetition);
  }

  /** The levels of an entry of this list or map, which is missing where that is empty. */
  LevelMapping repeat() {
    LevelMapping entry = descend(true, true);
    return new LevelMapping(entry.above, entry.definition, repetition + 1);
  }

  /** Whether stored levels are right for the output as they are. */
  boolean isIdentity() {
    return definition == above.size() && !above.contains(FORBIDDEN);
  }

  /** The output level for each stored level up to {@code maximum}, given that of a present node. */
  int[] lookupTable(int maximum, int present) {
    return IntStream.rangeClosed(0, maximum)
        .map(level -> level < above.size() ? above.get(level) : present)
        .toArray();
  }
}
