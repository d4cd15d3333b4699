package io.sinter.cli.engines;

import static io.sinter.testing.outside.Events.APPENDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.outside.KafkaConnect;
import io.sinter.testing.outside.Soak;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Iceberg's sink for Kafka Connect writes through Sinter beside every job, and is restarted. */
class KafkaConnectIT extends StreamingFixture {
  @Test
  void connectorsNeverFailAndWriteEachRecordOnce() {
    try (KafkaConnect kafka =
        new KafkaConnect(folder.resolve("kafka"), server.catalogUri(), Map.of())) {
      sideBySide(Stream.of(() -> live(kafka, 2), () -> live(kafka, 3)));
    }
  }

  private void live(KafkaConnect kafka, int version) {
    StreamedTable table = table("v" + version, version, APPENDS);
    KafkaConnect.Connector connector = kafka.write(table.name());
    AtomicLong sent = new AtomicLong();
    Runnable write =
        () -> {
          connector.produce(APPENDS.json(sent.get(), sent.addAndGet(20)));
          table.awaitEngine(connector::failures, () -> table.count() == sent.get());
        };
    write.run();
    for (int round = 0; round < Soak.rounds(1); round++) {
      table.besideEveryJob(write);
    }
    write.run();
    table.assertHoldsFirst(sent.get());

    connector.stop();
    table.compactAndExpire();
    table.deleteGarbageAtOnce();
    connector.restartAndReplay();
    write.run();

    assertThat(connector.failures()).isEmpty();
    connector.stop();
    table.assertHoldsFirst(sent.get());
    table.assertSound();
  }
}
