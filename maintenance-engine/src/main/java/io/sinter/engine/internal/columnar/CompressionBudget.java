package io.sinter.engine.internal.columnar;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Lets the columns of an output take shortcuts in compression for as long as its size allows. */
final class CompressionBudget {
  /** How much larger than at the codec's default level the shortcuts may make the output. */
  private static final double MAX_LOSS = 0.035;

  private final List<PageCompressor> columns;

  CompressionBudget(int width, WriteSettings settings) {
    this.columns = Stream.generate(() -> new PageCompressor(settings)).limit(width).toList();
  }

  PageCompressor of(int column) {
    return columns.get(column);
  }

  /** Chooses again, between two steps. The shortcuts that lose least come first. */
  void review() {
    List<CompressionShortcut> shortcuts =
        columns.stream()
            .flatMap(column -> column.shortcuts().stream())
            .sorted(Comparator.comparingDouble(CompressionShortcut::loss))
            .toList();
    double left = MAX_LOSS * columns.stream().mapToLong(PageCompressor::writtenBytes).sum();
    for (CompressionShortcut shortcut : shortcuts) {
      double lostBytes = shortcut.loss() * Math.max(1, shortcut.writtenBytes());
      boolean allowed = lostBytes <= left;
      shortcut.setAllowed(allowed);
      left -= allowed ? lostBytes : 0;
    }
  }
}
