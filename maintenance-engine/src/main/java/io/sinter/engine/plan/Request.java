package io.sinter.engine.plan;

import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.refusal.MemoryRefusedFiles;
import io.sinter.engine.refusal.RefusedFiles;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A run of a job that is asked for.
 *
 * @param byPerson whether a person named the table, which waives {@code min-files} and {@code
 *     min-age}
 * @param finished the files that earlier tries of this run published, which Full need not rewrite
 * @param refused the table's files that are left alone, to which a run adds those that it finds
 * @param confirmed the most that a cleanup job may remove, if a person confirmed its preview
 */
public record Request(
    RunType type,
    Policy policy,
    boolean byPerson,
    Set<String> finished,
    RefusedFiles refused,
    @Nullable Removals confirmed) {
  /** With no memory of what earlier runs have refused. */
  public Request(RunType type, Policy policy, boolean byPerson) {
    this(type, policy, byPerson, new MemoryRefusedFiles());
  }

  public Request(RunType type, Policy policy, boolean byPerson, RefusedFiles refused) {
    this(type, policy, byPerson, Set.of(), refused, null);
  }

  public Request after(Set<String> published) {
    return new Request(type, policy, byPerson, published, refused, confirmed);
  }

  public Request confirming(Removals shown) {
    return new Request(type, policy, byPerson, finished, refused, shown);
  }
}
