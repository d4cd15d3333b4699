package io.sinter.cluster.member;

import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.ServerSocketEndpointConfig;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * How a node finds the others.
 *
 * @param name nodes of different names never meet
 * @param members some of the others, each as {@code HOST:PORT}
 * @param service the DNS name of a headless Kubernetes service, in place of {@code members}
 */
public record JoinSettings(
    String name, String bind, int port, List<String> members, @Nullable String service) {

  /** For a node that looks for no other, and that none can find. */
  public static JoinSettings none() {
    return new JoinSettings("alone", "127.0.0.1", 0, List.of(), null);
  }

  /** Whether other nodes can join. */
  public boolean isOpen() {
    return port != 0;
  }

  void applyTo(Config config) {
    config.setClusterName(isOpen() ? name : name + "-" + UUID.randomUUID());
    config.setProperty("hazelcast.socket.bind.any", "false");
    // A member has one address. For a wildcard, Hazelcast picks one of the machine's.
    if (!List.of("0.0.0.0", "::", "[::]").contains(bind)) {
      config.setProperty("hazelcast.local.localAddress", bind);
    }
    // With the plain network, a frozen node that leaves a greeting unanswered makes the thread
    // that sends heartbeats spin, which splits the others apart. It also serves clients.
    ServerSocketEndpointConfig endpoint = new ServerSocketEndpointConfig();
    endpoint.setPort(port).setPortAutoIncrement(false).setReuseAddress(true);
    config.getAdvancedNetworkConfig().setEnabled(true).setMemberEndpointConfig(endpoint);
    JoinConfig join = config.getAdvancedNetworkConfig().getJoin();
    join.getAutoDetectionConfig().setEnabled(false);
    join.getMulticastConfig().setEnabled(false);
    join.getTcpIpConfig()
        .setEnabled(isOpen() && service == null)
        .setMembers(members)
        .setConnectionTimeoutSeconds(members.isEmpty() ? 1 : 3);
    if (service != null) {
      join.getKubernetesConfig()
          .setEnabled(true)
          .setProperty("service-dns", service)
          .setProperty("service-port", String.valueOf(port));
    }
  }
}
