package io.sinter.cli.engines;

import static io.sinter.testing.outside.Events.APPENDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.outside.Soak;
import io.sinter.testing.outside.Spark;
import io.sinter.testing.outside.SparkStream;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Spark's structured streaming writes and reads through Sinter beside every job. */
class SparkStreamingIT extends StreamingFixture {
  private static final int BATCH = 20;

  @Test
  void queriesNeverFailAndSeeEachRowOnce() {
    try (Spark spark = Spark.small(folder.resolve("spark"), server.catalogUri())) {
      sideBySide(Stream.of(() -> write(spark), () -> read(spark)));
    }
  }

  private void write(Spark spark) {
    StreamedTable table = table("written", 3, APPENDS);
    AtomicLong sent = new AtomicLong();
    try (SparkStream writer =
        spark.writeStream(folder.resolve("writer"), table.name().toString())) {
      Runnable write = () -> writer.write(APPENDS.json(sent.get(), sent.addAndGet(BATCH)));
      write.run();
      for (int round = 0; round < Soak.rounds(1); round++) {
        table.besideEveryJob(write);
      }
      write.run();

      table.compactAndExpire();
      table.deleteGarbageAtOnce();
      writer.restartBeforeLastBatch();
      write.run();
    }
    table.assertHoldsFirst(sent.get());
    table.assertSound();
  }

  /** The reader has caught up before each expiry, so a hold of no length must do. */
  private void read(Spark spark) {
    StreamedTable table = table("read", 2, APPENDS);
    table.table().updateProperties().set("sinter.hold.reader", "0s").commit();
    AtomicLong sent = new AtomicLong();
    try (SparkStream reader = spark.readStream(folder.resolve("reader"), table.name().toString())) {
      Runnable append =
          () -> {
            table.append(sent.get(), sent.addAndGet(BATCH));
            assertThat(reader.read())
                .containsExactlyInAnyOrderElementsOf(APPENDS.json(0, sent.get()));
          };
      for (int round = 0; round < Soak.rounds(1); round++) {
        table.betweenEveryJob(append);
      }

      // Its position is the last append, and it never moves on to the snapshots that it skips.
      append.run();
      table.compactAndExpire();
      reader.restart();
      append.run();
    }
    table.assertHoldsFirst(sent.get());
    table.assertSound();
  }
}
