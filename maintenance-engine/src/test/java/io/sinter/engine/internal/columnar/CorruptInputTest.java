package io.sinter.engine.internal.columnar;

import static io.sinter.engine.TestWarehouse.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.engine.Compactions;
import io.sinter.engine.TestWarehouse;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.rewrite.MergeTask;
import io.sinter.testing.RandomSchemas;
import io.sinter.testing.RandomValues;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A damaged input fails by its name, and never becomes an output that looks sound. */
class CorruptInputTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();
  @AutoClose static final ColumnarMerger MERGER = new ColumnarMerger(2, 16 << 20);

  private static final int FIRST_PAGE = 4;

  enum Damage {
    TRUNCATED("shorter than", bytes -> Arrays.copyOf(bytes, bytes.length / 2)),
    EMPTIED("shorter than", bytes -> new byte[0]),
    ZEROED("does not end with Parquet's magic number", bytes -> new byte[bytes.length]),
    FLIPPED_BIT(
        "fails its checksum",
        bytes -> {
          bytes[200] ^= 1;
          return bytes;
        }),
    HUGE_FOOTER(
        "claims a footer of 2147483647 bytes",
        bytes -> {
          ByteArrayBuilder.setInt(bytes, bytes.length - 8, Integer.MAX_VALUE);
          return bytes;
        }),
    HUGE_PAGE(
        "claims 2000000000 bytes",
        bytes ->
            changeFirstHeader(
                bytes,
                header ->
                    header.setUncompressed_page_size(2_000_000_000).setCompressed_page_size(10))),
    HUGE_STORED_PAGE(
        "runs past the end of its column",
        bytes -> changeFirstHeader(bytes, header -> header.setCompressed_page_size(2_000_000_000))),
    NEGATIVE_PAGE(
        "has no valid size",
        bytes -> changeFirstHeader(bytes, header -> header.setUncompressed_page_size(-5)));

    final String reason;

    @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
    final UnaryOperator<byte[]> change;

    Damage(String reason, UnaryOperator<byte[]> change) {
      this.reason = reason;
      this.change = change;
    }
  }

  @ParameterizedTest
  @EnumSource
  void damagedFileFailsTheRunAndSparesTheOthers(Damage damage) throws IOException {
    Table table = WAREHOUSE.table(2, TestWarehouse.SCHEMA, TestWarehouse.BY_PART);
    DataFile victim = new TableWriter(table).append(rows("a", 0, 1000)).get(0);
    DataFile neighbour = new TableWriter(table).append(rows("a", 1000, 1010)).get(0);
    TestWarehouse.appendFragments(table, "b", 1010, 2);
    byte[] original = damage(victim, damage.change);

    Outcome outcome = Compactions.run(table, RunType.FULL);

    Compactions.assertFailed(outcome, "Cannot read " + victim.location());
    assertThat(outcome.reason()).contains(damage.reason);
    assertThat(TableFiles.locations(TableFiles.data(table)))
        .hasSize(3)
        .contains(victim.location())
        .doesNotContain(neighbour.location());
    assertThat(Compactions.strays(table)).isEmpty();
    Files.write(Path.of(victim.location()), original);
    Compactions.assertHolds(table, TestWarehouse.ids(0, 1030));
  }

  @ParameterizedTest
  @EnumSource(names = {"FLIPPED_BIT", "HUGE_PAGE", "HUGE_STORED_PAGE"})
  void damageIsNotCopied(Damage damage) throws IOException {
    Table table = WAREHOUSE.table(2, TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "200000");
    DataFile victim = new TableWriter(table).append(rows("a", 0, 4000)).get(0);
    MergeTask task = Merges.task(table, Merges.sources(table), Merges.ONE_FILE, true);
    assertThat(MERGER.merge(task).inputBytesByPath()).containsKey("copied");
    damage(victim, damage.change);

    assertThatThrownBy(() -> MERGER.merge(task))
        .hasMessageContainingAll("Cannot read " + victim.location(), damage.reason);
  }

  @Test
  void damagedEqualityDeleteFailsByItsName() throws IOException {
    Table table = WAREHOUSE.table(2);
    new TableWriter(table).append(rows("a", 0, 1000));
    DeleteFile victim = new TableWriter(table).deleteKeys(rows("a", 0, 500), "id").get(0);
    long head = table.currentSnapshot().snapshotId();
    damage(victim, Damage.FLIPPED_BIT.change);

    Compactions.assertFailed(
        Compactions.run(table, RunType.FULL), "Cannot read " + victim.location());

    assertThat(WAREHOUSE.reopen(table).currentSnapshot().snapshotId()).isEqualTo(head);
  }

  /**
   * Without checksums a changed value cannot be seen, but nothing may hang or run out of memory.
   */
  @Test
  @Tag("slow")
  void randomDamageGivesEveryRowOrNamesTheFile() throws IOException {
    int failures = 0;
    for (long seed = 0; seed < Long.getLong("seeds", 8); seed++) {
      Random random = new Random(seed * 0x9E3779B97F4A7C15L);
      Table table =
          WAREHOUSE.table(2, new RandomSchemas(random).schema(2), PartitionSpec.unpartitioned());
      DataFile file =
          new RandomEncodings(random)
              .write(table, new RandomValues(random).rows(table.schema(), 0, 100));
      table.newAppend().appendFile(file).commit();
      MergeTask task = Merges.task(table, Merges.sources(table), Merges.ONE_FILE, false);
      for (int attempt = 0; attempt < 60; attempt++) {
        byte[] original = damage(file, bytes -> scramble(bytes, random));
        try {
          assertThat(MERGER.merge(task).outputs().get(0).recordCount()).isEqualTo(100);
        } catch (RuntimeException e) {
          assertThat(e)
              .as("seed %d, attempt %d", seed, attempt)
              .hasMessageContaining("Cannot read " + file.location());
          failures++;
        }
        Files.write(Path.of(file.location()), original);
      }
    }
    assertThat(failures).isPositive();
  }

  private static byte[] scramble(byte[] bytes, Random random) {
    int start = random.nextInt(bytes.length);
    boolean huge = random.nextBoolean();
    for (int index = start; index < Math.min(bytes.length, start + random.nextInt(1, 6)); index++) {
      bytes[index] = (byte) (huge ? 0xfe : random.nextInt());
    }
    return bytes;
  }

  /** Gives the bytes as they were. */
  private static byte[] damage(ContentFile<?> file, UnaryOperator<byte[]> change)
      throws IOException {
    Path path = Path.of(file.location());
    byte[] original = Files.readAllBytes(path);
    Files.write(path, change.apply(original.clone()));
    return original;
  }

  private static byte[] changeFirstHeader(
      byte[] bytes, Consumer<org.apache.parquet.format.PageHeader> change) {
    ByteArrayOutputStream changed = new ByteArrayOutputStream();
    try {
      var header =
          Util.readPageHeader(
              new ByteArrayInputStream(bytes, FIRST_PAGE, bytes.length - FIRST_PAGE));
      change.accept(header);
      Util.writePageHeader(header, changed);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    System.arraycopy(changed.toByteArray(), 0, bytes, FIRST_PAGE, changed.size());
    return bytes;
  }
}
