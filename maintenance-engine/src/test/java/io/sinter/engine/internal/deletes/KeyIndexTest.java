package io.sinter.engine.internal.deletes;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyIndexTest {
  private final Map<String, List<Object>> keysByFile = new HashMap<>();
  private final Set<Integer> live = new HashSet<>();

  private final KeyReader reader =
      (file, sink) -> {
        KeyBlock block = new KeyBlock(1);
        for (Object key : keysByFile.get(file.location())) {
          if (key instanceof Long number) {
            block.column(0).add(number);
          } else if (key instanceof String text) {
            block.column(0).add(text.getBytes(StandardCharsets.UTF_8), 0, text.length());
          } else {
            block.column(0).addNull();
          }
          if (block.rows() == KeyBlock.ROWS) {
            sink.accept(block);
            block.clear();
          }
        }
        sink.accept(block);
      };

  /** Some keys fill several blocks, and a null has the same hash as the smallest number. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void findsWhatAScanOfTheLiveFilesFinds(boolean text, @TempDir Path folder) {
    Random random = new Random(text ? 1 : 2);
    Supplier<Object> keys =
        () -> {
          long number = random.nextInt(8) == 0 ? random.nextInt(20) : random.nextInt(200_000);
          return number == 7
              ? null
              : text ? "key " + number : (Object) (number == 8 ? Long.MIN_VALUE : number);
        };
    try (KeyIndex index = new KeyIndex(folder, live::contains)) {
      for (int number = 0; number < 40; number++) {
        int rows = number == 0 ? 300_000 : random.nextInt(3) * random.nextInt(5000);
        keysByFile.put("data" + number, Stream.generate(keys).limit(rows).toList());
        live.add(number);
        Map<Integer, DataFile> file = Map.of(number, dataFile("data" + number));
        index.add(file, reader, () -> {});
        if (number % 9 == 4) {
          index.add(file, reader, () -> {});
          live.remove(random.nextInt(number));
        }
        if (number % 5 == 0) {
          keysByFile.put("deletes", Stream.generate(keys).limit(60).toList());
          Set<List<Integer>> found = new HashSet<>();
          index.find(
              List.of(deleteFile()),
              reader,
              () -> {},
              (data, position, deletes) -> found.add(List.of(data, position)));

          assertThat(found.equals(scan()) && !found.isEmpty())
              .as("the rows found after file %d", number)
              .isTrue();
        }
      }
    }
  }

  private Set<List<Integer>> scan() {
    Set<Object> deleted = new HashSet<>(keysByFile.get("deletes"));
    Set<List<Integer>> rows = new HashSet<>();
    for (int number : live) {
      List<Object> keys = keysByFile.get("data" + number);
      IntStream.range(0, keys.size())
          .filter(row -> deleted.contains(keys.get(row)))
          .forEach(row -> rows.add(List.of(number, row)));
    }
    return rows;
  }

  private static DataFile dataFile(String location) {
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath(location)
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(1)
        .withRecordCount(1)
        .build();
  }

  private static DeleteFile deleteFile() {
    return FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
        .ofEqualityDeletes(1)
        .withPath("deletes")
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(1)
        .withRecordCount(1)
        .build();
  }
}
