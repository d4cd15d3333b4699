package io.sinter.cluster.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.sinter.cluster.store.Pause;
import io.sinter.engine.api.RunType;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pause as the API shows it. */
public record PauseInfo(
    @JsonUnwrapped Pause.Scope scope,
    List<RunType> jobs,
    @Nullable String reason,
    Instant since,
    String description) {
  /**
   * One page of the pauses in force.
   *
   * @param dormant all whose catalog, namespace or table is gone, and which apply if it comes back
   */
  public record Page(List<PauseInfo> pauses, int total, List<PauseInfo> dormant) {}

  /**
   * What to pause or resume. With no catalog, namespace or name it covers everything.
   *
   * @param name a table of the namespace
   * @param deletes whether it covers only the deletion of files
   * @param job to resume only the pause that an undo has set for this job
   * @param tableUuid to resume only the pause of this table, since others may have had its name
   */
  @JsonInclude(NON_NULL)
  public record Request(
      @Nullable String catalog,
      @Nullable List<String> namespace,
      @Nullable String name,
      boolean deletes,
      @Nullable String reason,
      @Nullable RunType job,
      @Nullable String tableUuid) {

    public Request(
        @Nullable String catalog,
        @Nullable List<String> namespace,
        @Nullable String name,
        boolean deletes,
        @Nullable String reason,
        @Nullable RunType job) {
      this(catalog, namespace, name, deletes, reason, job, null);
    }

    public Request inCatalog(String other) {
      return new Request(other, namespace, name, deletes, reason, job, tableUuid);
    }
  }

  /** Whether a request changed anything, and the pauses in force after it. */
  public record Outcome(boolean changed, List<PauseInfo> pauses) {}

  public static PauseInfo of(Pause pause) {
    return new PauseInfo(
        pause.scope(), pause.jobs(), pause.reason(), pause.since(), pause.describe());
  }
}
