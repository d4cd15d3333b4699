package io.sinter.engine.internal.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.RunType;
import io.sinter.testing.ReferenceCatalog;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Orphan removal at its stated size, in a process of its own with the stated heap. */
class MillionFilesIT {
  private static final int MILLION = 1_000_000;

  @Test
  void aMillionLiveFilesAndAMillionOrphansFitInHalfAGigabyte(@TempDir Path folder)
      throws Exception {
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-cp",
                System.getProperty("java.class.path"),
                MillionFilesIT.class.getName(),
                folder.toString())
            .redirectErrorStream(true)
            .start();

    String output = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8);

    assertThat(child.waitFor()).as(output).isZero();
    assertThat(output).contains("deleted-files=" + MILLION + ",");
  }

  public static void main(String[] arguments) {
    Path folder = Path.of(arguments[0]);
    Table table = FakeObjectStore.tableIn(ReferenceCatalog.backend(folder), "large", folder);
    for (int from = 0; from < MILLION; from += 50_000) {
      AppendFiles append = table.newFastAppend();
      IntStream.range(from, from + 50_000)
          .forEach(file -> append.appendFile(FakeObjectStore.dataFile(location(2 * file))));
      append.commit();
    }
    FakeObjectStore bucket =
        new FakeObjectStore(2 * MILLION, file -> new FileInfo(location(file), 1, 1));

    System.out.println(Cleanups.of(table, bucket).run(RunType.ORPHANS));
    System.exit(0);
  }

  private static String location(int file) {
    return "s3://bucket/t/data/source=web-checkout/day=2030-01-01/hour="
        + file % 24
        + "/00000-0-"
        + new UUID(file, ~file)
        + "-00001.parquet";
  }
}
