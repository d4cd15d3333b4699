package io.sinter.cluster.member;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.hazelcast.cluster.Member;
import com.hazelcast.config.Config;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.instance.impl.HazelcastInstanceProxy;
import io.sinter.testing.outside.Ports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class HazelcastDefaultsTest {
  private final List<HazelcastInstance> members = new ArrayList<>();

  @AfterEach
  void stop() {
    members.forEach(member -> member.getLifecycleService().terminate());
  }

  @Test
  void survivorsStayTogetherIfOneMissesTheMasterBeforeTheOther() {
    List<Integer> ports = Stream.generate(Ports::free).distinct().limit(3).toList();
    for (int port : ports) {
      Config config = HazelcastDefaults.config();
      List<String> first = List.of("127.0.0.1:" + ports.get(0));
      new JoinSettings("survivors", "127.0.0.1", port, first, null).applyTo(config);
      members.add(Hazelcast.newHazelcastInstance(config));
    }
    HazelcastInstance master = members.get(0);
    HazelcastInstance early = members.get(1);
    Member late = members.get(2).getCluster().getLocalMember();
    await().until(() -> early.getCluster().getMembers().size() == 3);

    ((HazelcastInstanceProxy) early)
        .getOriginal()
        .node
        .getClusterService()
        .suspectMember(early.getCluster().getMembers().iterator().next(), "It seems gone.", false);

    await()
        .during(Duration.ofSeconds(2))
        .failFast(() -> !early.getCluster().getMembers().contains(late))
        .until(() -> early.getCluster().getMembers().size() == 3);
    master.getLifecycleService().terminate();
    await().until(() -> early.getCluster().getMembers().size() < 3);
    assertThat(early.getCluster().getMembers())
        .containsExactly(early.getCluster().getLocalMember(), late);
  }
}
