package io.sinter.engine.internal.rewrite;

import static io.sinter.engine.internal.rewrite.MergeRowMapTest.file;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.internal.storage.LocalIO;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.InputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

class SortedRowMapTest {
  private static final int ROWS = 1_000_000;

  @TempDir Path folder;

  @Test
  void shuffleTakesUnderThreeBytesARowAndOneRowNeedsLittleOfIt() throws IOException {
    long[] destinations = LongArrays.shuffle(LongStream.range(0, ROWS).toArray(), new Random(1));
    byte[] stored = store(ROWS, LongStream.of(destinations));
    assertThat(stored.length).isLessThan(3 * ROWS);

    Arrays.fill(stored, stored.length / 50, stored.length - 2000, (byte) 0);

    assertThat(translate(new InMemoryInputFile(stored), 77))
        .isEqualTo(Map.of("out", RoaringBitmap.bitmapOf((int) destinations[77])));
  }

  @Test
  void rowsThatWereInOrderTakeNextToNothing() throws IOException {
    assertThat(store(ROWS, LongStream.range(0, ROWS)).length).isLessThan(ROWS / 100);
  }

  @Test
  void destinationsMayLieBeyondTwoToTheThirtySecond() {
    int most = Integer.MAX_VALUE;
    String location = folder.resolve("wide.rowmap").toString();
    SortedRowMap.write(
        new LocalIO().newOutputFile(location),
        List.of(new MergeInput(file("in", 3), new RoaringBitmap())),
        List.of(file("first", most), file("second", most), file("third", most)),
        LongStream.of(3L * most - 1, 0, most).iterator());

    assertThat(translate(new LocalIO().newInputFile(location), 0, 1, 2))
        .isEqualTo(
            Map.of(
                "first", RoaringBitmap.bitmapOf(0),
                "second", RoaringBitmap.bitmapOf(0),
                "third", RoaringBitmap.bitmapOf(most - 1)));
  }

  @Test
  void noChangedByteOrLostEndGivesAWrongRow() throws IOException {
    byte[] whole = store(20, LongStream.range(0, 20).map(row -> row * 7 % 20));
    Map<String, RoaringBitmap> right = Map.of("out", RoaringBitmap.bitmapOf(1, 13));
    assertThat(translate(new InMemoryInputFile(whole), 3, 19)).isEqualTo(right);

    for (int offset = 0; offset < whole.length; offset++) {
      byte[] changed = whole.clone();
      changed[offset] ^= 4;
      try {
        assertThat(translate(new InMemoryInputFile(changed), 3, 19)).isEqualTo(right);
      } catch (UncheckedIOException refused) {
        assertThat(refused).hasMessageStartingWith("Cannot read ");
      }
      InputFile cut = new InMemoryInputFile(Arrays.copyOf(whole, offset));
      assertThatThrownBy(() -> translate(cut, 3))
          .hasMessageStartingWith("Cannot read " + cut.location());
    }
  }

  private byte[] store(int rows, LongStream destinations) throws IOException {
    Path path = folder.resolve("rows.rowmap");
    SortedRowMap.write(
        new LocalIO().newOutputFile(path.toString()),
        List.of(new MergeInput(file("in", rows), new RoaringBitmap())),
        List.of(file("out", rows)),
        destinations.iterator());
    return Files.readAllBytes(path);
  }

  private static Map<String, RoaringBitmap> translate(InputFile map, int... positions) {
    Map<String, RoaringBitmap> translated = new HashMap<>();
    RowMap.read(map).remap("in", RoaringBitmap.bitmapOf(positions), translated);
    return translated;
  }
}
