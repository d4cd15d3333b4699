package io.sinter.testing;

import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.DataFile;

/** Where a row is stored: what a position delete names. */
public record Position(DataFile file, long offset) {
  public static List<Position> in(DataFile file, long... offsets) {
    return Arrays.stream(offsets).mapToObj(offset -> new Position(file, offset)).toList();
  }
}
