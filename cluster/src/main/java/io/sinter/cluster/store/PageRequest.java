package io.sinter.cluster.store;

import java.util.List;
import java.util.stream.IntStream;

/** One page of a list, counted from its start or from its end. */
public record PageRequest(boolean ascending, int offset, int limit) {
  /** The page of a list that is in ascending order. */
  public <T> List<T> slice(List<T> all) {
    return IntStream.range(0, all.size())
        .skip(offset)
        .limit(limit)
        .mapToObj(index -> all.get(ascending ? index : all.size() - 1 - index))
        .toList();
  }
}
