package io.sinter.cluster.member;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * What a member tells the others of itself.
 *
 * @param lanes the groups that it rewrites at one time
 * @param facts what all members must have in common, under names such as "the store". They hold no
 *     secret, since the cluster port has no encryption
 */
public record MemberProfile(List<NodeRole> roles, int lanes, Map<String, String> facts) {
  public static MemberProfile ofBothRoles() {
    return new MemberProfile(
        List.of(NodeRole.values()), Runtime.getRuntime().availableProcessors(), Map.of());
  }

  public boolean hasWorkerRole() {
    return roles.contains(NodeRole.WORKER);
  }

  /** One clause for each fact in which the two differ. */
  List<String> differencesFrom(MemberProfile cluster) {
    return Stream.concat(facts.keySet().stream(), cluster.facts.keySet().stream())
        .distinct()
        .sorted()
        .filter(name -> !Objects.equals(facts.get(name), cluster.facts.get(name)))
        .map(name -> "%s is %s here, and %s there".formatted(name, fact(name), cluster.fact(name)))
        .toList();
  }

  private String fact(String name) {
    return facts.getOrDefault(name, "not set");
  }
}
