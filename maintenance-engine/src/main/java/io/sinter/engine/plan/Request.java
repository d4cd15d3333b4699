package io.sinter.engine.plan;

import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import java.util.Set;

/**
 * A compaction that is asked for.
 *
 * @param byPerson whether a person named the table, which waives {@code min-files} and {@code
 *     min-age}
 * @param finished the files that earlier tries of this run published, which Full need not rewrite
 */
public record Request(RunType type, Policy policy, boolean byPerson, Set<String> finished) {
  public Request(RunType type, Policy policy, boolean byPerson) {
    this(type, policy, byPerson, Set.of());
  }

  public Request after(Set<String> published) {
    return new Request(type, policy, byPerson, published);
  }
}
