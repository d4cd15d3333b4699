package io.sinter.cluster.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.discovery.TableStatusCache;
import io.sinter.cluster.member.Cluster;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.RunType;
import io.sinter.testing.outside.TestStores;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunQueueTest {
  @Test
  @Tag("slow")
  void longQueueGivesEachRunOnceAndPeopleFirst(@TempDir Path folder) {
    try (Cluster cluster = Cluster.standalone();
        Store store = Store.open(TestStores.urlIn(folder), null, "", Clock.systemUTC())) {
      RunQueue queue = new RunQueue(cluster, new TableStatusCache(cluster), store, run -> {});
      List<String> scheduled =
          IntStream.range(0, 1010)
              .mapToObj(table -> submit(queue, "t" + table, RunType.LITE, Run.Trigger.SCHEDULE))
              .toList();
      List<String> taken = new ArrayList<>();
      taken.add(queue.claimNext(type -> true, "me").orElseThrow().id());

      String full = submit(queue, "full", RunType.FULL, Run.Trigger.MANUAL);
      taken.add(queue.claimNext(RunType.LITE::equals, "me").orElseThrow().id());
      assertThat(queue.claimNext(type -> true, "me").map(Run::id)).contains(full);

      Stream.generate(() -> queue.claimNext(type -> true, "me"))
          .takeWhile(Optional::isPresent)
          .forEach(run -> taken.add(run.orElseThrow().id()));
      assertThat(taken).containsExactlyInAnyOrderElementsOf(scheduled);
    }
  }

  private static String submit(RunQueue queue, String table, RunType type, Run.Trigger trigger) {
    TableName name = new TableName("default", List.of("sales"), table);
    return queue.submit(name, new TableId("default", table), type, trigger, Map.of()).id();
  }
}
