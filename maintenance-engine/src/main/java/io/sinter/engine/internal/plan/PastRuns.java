package io.sinter.engine.internal.plan;

import io.sinter.engine.api.RunType;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a host remembers of one table's runs, and how it keeps a job from repeating one. */
public interface PastRuns {
  /** For a host with no state store, which knows no run that could be undone. */
  PastRuns NONE =
      new PastRuns() {
        @Override
        public Optional<RunType> typeOf(String runId) {
          return Optional.empty();
        }

        @Override
        public boolean hasRunSince(RunType type, String runId) {
          return false;
        }

        @Override
        public boolean hasManualRunSince(RunType type, String runId) {
          return false;
        }

        @Override
        public Map<Long, Commit> commits() {
          return Map.of();
        }

        @Override
        public List<String> rowMapsOf(Commit commit) {
          return List.of();
        }

        @Override
        public boolean pause(List<RunType> jobs, String reason) {
          throw new IllegalStateException("Jobs cannot be paused without a state store.");
        }

        @Override
        public void resume(List<RunType> jobs) {}
      };

  /** One commit record. Unless it has {@code landed}, only the table shows whether it did. */
  record Commit(long snapshotId, String runId, RunType type, boolean landed) {}

  /** Empty if the table has had no such run. */
  Optional<RunType> typeOf(String runId);

  /** Whether the job has run after that run, with or without a commit. */
  boolean hasRunSince(RunType type, String runId);

  /** The same for the runs that a person has started on this table. */
  boolean hasManualRunSince(RunType type, String runId);

  /** The commits of all the table's runs, by snapshot id. */
  Map<Long, Commit> commits();

  /** None once they have expired. */
  List<String> rowMapsOf(Commit commit);

  /**
   * Keeps these jobs off the table until a person resumes them.
   *
   * @return false if they were paused already
   */
  boolean pause(List<RunType> jobs, String reason);

  void resume(List<RunType> jobs);
}
