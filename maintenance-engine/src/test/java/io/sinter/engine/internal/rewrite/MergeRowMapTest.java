package io.sinter.engine.internal.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.internal.storage.LocalIO;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class MergeRowMapTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void storedMapSendsEachLiveRowWhereTheMergeWroteIt(long seed) {
    Random random = new Random(seed);
    List<MergeInput> sources = new ArrayList<>();
    List<Map.Entry<String, Integer>> written = new ArrayList<>();
    for (int input = 0; input < 6; input++) {
      // Some have no rows, and some cross the 65,536 at which a bitmap starts a new container.
      int rows = random.nextInt(3) * random.nextInt(50_000);
      double deletedShare = random.nextInt(4) / 3.0;
      RoaringBitmap deleted = new RoaringBitmap();
      for (int position = 0; position < rows; position++) {
        if (random.nextDouble() < deletedShare) {
          deleted.add(position);
        } else {
          written.add(Map.entry("in" + input, position));
        }
      }
      sources.add(new MergeInput(file("in" + input, rows), deleted));
    }
    List<DataFile> outputs = new ArrayList<>();
    Map<String, RoaringBitmap> asked = new HashMap<>();
    sources.forEach(source -> asked.put(source.file().location(), source.deleted().clone()));
    Map<String, RoaringBitmap> expected = new HashMap<>();
    for (int start = 0; start < written.size(); ) {
      int rows = Math.min(written.size() - start, random.nextInt(1, 40_000));
      DataFile output = file("out" + outputs.size(), rows);
      for (int position : new int[] {0, random.nextInt(rows), random.nextInt(rows), rows - 1}) {
        Map.Entry<String, Integer> origin = written.get(start + position);
        asked.get(origin.getKey()).add(origin.getValue());
        expected.computeIfAbsent(output.location(), key -> new RoaringBitmap()).add(position);
      }
      outputs.add(output);
      start += rows;
    }

    RowMap map = read(store(MergeRowMap.inOrder(sources, outputs)));

    Map<String, RoaringBitmap> translated = new HashMap<>();
    asked.forEach((input, positions) -> map.remap(input, positions, translated));
    assertThat(translated).isNotEmpty().isEqualTo(expected);
  }

  @Test
  void mapOfAHundredMillionRowsWithoutDeletesIsTiny() {
    assertThat(store(ofOneFile(100_000_000)).toFile().length()).isLessThan(10_000);
  }

  @Test
  void fileThatTheMapDoesNotCoverIsAnErrorAndNotAnEmptyAnswer() {
    assertThatThrownBy(
            () -> ofOneFile(5).remap("other", RoaringBitmap.bitmapOf(1), new HashMap<>()))
        .hasMessageContaining("does not cover other");
  }

  @Test
  void damagedMapIsRefusedByName() throws IOException {
    Path stored = store(ofOneFile(1000));
    byte[] whole = Files.readAllBytes(stored);
    byte[] flipped = whole.clone();
    flipped[whole.length / 2] ^= 1;

    for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, whole.length - 3), new byte[0])) {
      Files.write(stored, damaged);
      assertThatThrownBy(() -> read(stored)).hasMessageStartingWith("Cannot read " + stored);
    }
  }

  private static MergeRowMap ofOneFile(int rows) {
    return MergeRowMap.inOrder(
        List.of(new MergeInput(file("in", rows), new RoaringBitmap())), List.of(file("out", rows)));
  }

  private Path store(MergeRowMap map) {
    Path path = folder.resolve("rows.rowmap");
    map.write(new LocalIO().newOutputFile(path.toString()));
    return path;
  }

  private static RowMap read(Path path) {
    return RowMap.read(new LocalIO().newInputFile(path.toString()));
  }

  static DataFile file(String location, long rows) {
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(location)
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(1)
        .withRecordCount(rows)
        .build();
  }
}
