package io.sinter.engine.internal.plan;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.rewrite.MemoryRefusedFiles;
import io.sinter.engine.internal.rewrite.RefusedFiles;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A run of a job that is asked for.
 *
 * @param manual whether a person named the table, which waives {@code min-files} and {@code
 *     min-age}. A run on a {@link CandidatePartition} waives neither.
 * @param finished the files that earlier tries of this run published, which Full need not rewrite
 * @param refused the table's files that are left alone, to which a run adds those that it finds
 * @param confirmed the most that a cleanup job may remove, if a person confirmed its preview
 */
public record JobRequest(
    RunType type,
    Policy policy,
    boolean manual,
    Set<String> finished,
    RefusedFiles refused,
    @Nullable PlannedRemovals confirmed,
    Scope scope,
    PastRuns pastRuns) {
  /** What a run may work on. */
  public enum Scope {
    TABLE,
    /** For an expiry that removes only the replaced snapshots of the readable view. */
    READABLE_VIEW
  }

  public JobRequest {
    manual = manual && !CandidatePartition.isGiven(policy);
  }

  /** With no memory of what earlier runs have refused. */
  public JobRequest(RunType type, Policy policy, boolean byPerson) {
    this(type, policy, byPerson, new MemoryRefusedFiles());
  }

  public JobRequest(RunType type, Policy policy, boolean byPerson, RefusedFiles refused) {
    this(type, policy, byPerson, Set.of(), refused, null, Scope.TABLE, PastRuns.NONE);
  }

  public JobRequest withPublished(Set<String> published) {
    return new JobRequest(type, policy, manual, published, refused, confirmed, scope, pastRuns);
  }

  public JobRequest withPolicy(Policy other) {
    return new JobRequest(type, other, manual, finished, refused, confirmed, scope, pastRuns);
  }

  public JobRequest withConfirmed(PlannedRemovals shown) {
    return new JobRequest(type, policy, manual, finished, refused, shown, scope, pastRuns);
  }

  public JobRequest withScope(Scope other) {
    return new JobRequest(type, policy, manual, finished, refused, confirmed, other, pastRuns);
  }

  public JobRequest withPastRuns(PastRuns other) {
    return new JobRequest(type, policy, manual, finished, refused, confirmed, scope, other);
  }
}
