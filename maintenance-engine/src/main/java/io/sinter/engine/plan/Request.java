package io.sinter.engine.plan;

import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.refusal.MemoryRefusedFiles;
import io.sinter.engine.refusal.RefusedFiles;
import java.util.Set;

/**
 * A compaction that is asked for.
 *
 * @param byPerson whether a person named the table, which waives {@code min-files} and {@code
 *     min-age}
 * @param finished the files that earlier tries of this run published, which Full need not rewrite
 * @param refused the table's files that are left alone, to which a run adds those that it finds
 */
public record Request(
    RunType type, Policy policy, boolean byPerson, Set<String> finished, RefusedFiles refused) {
  /** With no memory of what earlier runs have refused. */
  public Request(RunType type, Policy policy, boolean byPerson) {
    this(type, policy, byPerson, new MemoryRefusedFiles());
  }

  public Request(RunType type, Policy policy, boolean byPerson, RefusedFiles refused) {
    this(type, policy, byPerson, Set.of(), refused);
  }

  public Request after(Set<String> published) {
    return new Request(type, policy, byPerson, published, refused);
  }
}
