package io.sinter.cluster.member;

import com.hazelcast.cluster.Member;
import com.hazelcast.config.ClassFilter;
import com.hazelcast.config.Config;
import com.hazelcast.config.JavaSerializationFilterConfig;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** This process's Hazelcast member, in a cluster of one. */
public final class Cluster implements AutoCloseable {
  /** A member, as admins see it. */
  public record Peer(String id, String address, boolean leader, boolean local) {}

  private final HazelcastInstance hazelcast;

  private Cluster(HazelcastInstance hazelcast) {
    this.hazelcast = hazelcast;
  }

  /** Starts a member that looks for no other, on a free port of the loopback interface. */
  public static Cluster alone() {
    Config config = new Config().setClusterName("sinter-" + UUID.randomUUID());
    config.setProperty("hazelcast.phone.home.enabled", "false");
    // Hazelcast logs before it reads its config.
    System.setProperty("hazelcast.logging.type", "slf4j");
    config.setProperty("hazelcast.shutdownhook.enabled", "false");
    config.setProperty("hazelcast.socket.bind.any", "false");
    config.setProperty("hazelcast.local.localAddress", "127.0.0.1");
    config.setProperty("hazelcast.health.monitoring.level", "OFF");
    config.setProperty("hazelcast.partition.count", "31");
    config.setProperty("hazelcast.io.thread.count", "1");
    config.getMetricsConfig().setEnabled(false);
    config.getJetConfig().setEnabled(false);
    JoinConfig join = config.getNetworkConfig().setPort(0).setPortAutoIncrement(false).getJoin();
    join.getAutoDetectionConfig().setEnabled(false);
    join.getMulticastConfig().setEnabled(false);
    join.getTcpIpConfig().setEnabled(false);
    // Hazelcast's own entries stay on the list; without them remote errors hang.
    config
        .getSerializationConfig()
        .setJavaSerializationFilterConfig(
            new JavaSerializationFilterConfig()
                .setWhitelist(new ClassFilter().addPrefixes("io.sinter.cluster.")));
    return new Cluster(Hazelcast.newHazelcastInstance(config));
  }

  public HazelcastInstance hazelcast() {
    return hazelcast;
  }

  public String localId() {
    return hazelcast.getCluster().getLocalMember().getUuid().toString();
  }

  /**
   * The oldest member leads. A split cluster can have two leaders, so nothing rests on there being
   * one.
   */
  public boolean isLeader() {
    return hazelcast.getCluster().getMembers().iterator().next().localMember();
  }

  public Optional<Member> member(String id) {
    return hazelcast.getCluster().getMembers().stream()
        .filter(member -> member.getUuid().toString().equals(id))
        .findAny();
  }

  public List<Peer> peers() {
    List<Peer> peers = new ArrayList<>();
    for (Member member : hazelcast.getCluster().getMembers()) {
      String address = member.getAddress().getHost() + ":" + member.getAddress().getPort();
      peers.add(
          new Peer(member.getUuid().toString(), address, peers.isEmpty(), member.localMember()));
    }
    return peers;
  }

  public <V> SharedMap<V> map(String name, Class<V> type) {
    return new SharedMap<>(hazelcast.getMap(name), type);
  }

  public boolean isRunning() {
    return hazelcast.getLifecycleService().isRunning();
  }

  @Override
  public void close() {
    hazelcast.shutdown();
  }
}
