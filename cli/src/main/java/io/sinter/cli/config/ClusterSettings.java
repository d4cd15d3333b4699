package io.sinter.cli.config;

import io.sinter.cluster.member.JoinSettings;
import io.sinter.cluster.member.NodeRole;
import io.sinter.engine.internal.policy.Units;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A node's place in a cluster.
 *
 * @param minMembers with fewer, no maintenance starts or is published
 */
public record ClusterSettings(JoinSettings joining, List<NodeRole> roles, int minMembers) {
  private static final int USUAL_PORT = 5701;
  private static final Pattern ADDRESS =
      Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d+))?");

  static ClusterSettings read(SettingSources sources, String bind) {
    List<NodeRole> roles = sources.get(Setting.ROLES, ClusterSettings::roles);
    int minMembers = sources.get(Setting.CLUSTER_MIN_MEMBERS, Units::parseCount);
    Optional<Integer> given = sources.find(Setting.CLUSTER_PORT, ClusterSettings::port);
    int port = given.orElse(USUAL_PORT);
    Optional<List<String>> members = sources.find(Setting.JOIN, text -> members(text, port));
    Optional<String> service = sources.find(Setting.CLUSTER_SERVICE);
    if (members.isPresent() && service.isPresent()) {
      throw new IllegalArgumentException(
          "Cannot use both join and cluster-service. Leave one out.");
    }
    if (given.isEmpty() && members.isEmpty() && service.isEmpty()) {
      if (minMembers > 1) {
        throw new IllegalArgumentException(
            "cluster.min-members is %d, but no node can join this one. Give --cluster-port."
                .formatted(minMembers));
      }
      return new ClusterSettings(JoinSettings.none(), roles, minMembers);
    }
    return new ClusterSettings(
        new JoinSettings(
            sources.get(Setting.CLUSTER_NAME, text -> text),
            sources.find(Setting.CLUSTER_BIND).orElse(bind),
            port,
            members.orElse(List.of()),
            service.orElse(null)),
        roles,
        minMembers);
  }

  private static List<NodeRole> roles(String text) {
    return SettingSources.parseList(text).stream()
        .map(ClusterSettings::role)
        .distinct()
        .sorted()
        .toList();
  }

  private static NodeRole role(String word) {
    for (NodeRole role : NodeRole.values()) {
      if (role.toString().equalsIgnoreCase(word)) {
        return role;
      }
    }
    throw Units.unreadable(word, "a role", "Use proxy, worker, or both with a comma between them.");
  }

  private static List<String> members(String text, int ownPort) {
    return SettingSources.parseList(text).stream().map(member -> address(member, ownPort)).toList();
  }

  private static String address(String member, int ownPort) {
    Matcher address = ADDRESS.matcher(member);
    if (!address.matches()) {
      throw Units.unreadable(member, "an address", "Write it like HOST:PORT.");
    }
    return address.group(1) + ":" + (address.group(2) == null ? ownPort : port(address.group(2)));
  }

  private static int port(String text) {
    int port = Configuration.port(text);
    if (port == 0) {
      throw new IllegalArgumentException(
          "the other nodes must know the port. Use a number from 1 to 65535.");
    }
    return port;
  }
}
