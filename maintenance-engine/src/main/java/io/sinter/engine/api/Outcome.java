package io.sinter.engine.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a run ended.
 *
 * @param code null exactly if {@code reason} is
 * @param reason why the run was skipped or failed; after a success, the files that it refused
 * @param removed the files that left the table
 * @param added the files that joined it
 * @param inputBytesByPath input bytes by the way they were rewritten
 * @param counts what a cleanup job did, such as {@code snapshots} or {@code rows}
 * @param erasure what still holds deleted rows, after an erasure
 */
public record Outcome(
    Status status,
    @Nullable ReasonCode code,
    @Nullable String reason,
    Totals removed,
    Totals added,
    Map<String, Long> inputBytesByPath,
    Map<String, Long> counts,
    @Nullable ErasureReport erasure) {

  /** A run that failed keeps what it had committed. */
  public enum Status {
    SUCCESS,
    SKIPPED,
    FAILED
  }

  public static Outcome success(Map<String, Long> counts) {
    return new Outcome(
        Status.SUCCESS, null, null, Totals.NONE, Totals.NONE, Map.of(), counts, null);
  }

  public static Outcome skipped(ReasonCode code, String reason) {
    return success(Map.of()).withStatus(Status.SKIPPED, code, reason);
  }

  public static Outcome failed(ReasonCode code, String reason) {
    return success(Map.of()).withStatus(Status.FAILED, code, reason);
  }

  public Outcome withStatus(Status other, @Nullable ReasonCode cause, @Nullable String text) {
    return new Outcome(other, cause, text, removed, added, inputBytesByPath, counts, erasure);
  }

  public Outcome withCounts(Map<String, Long> other) {
    return new Outcome(status, code, reason, removed, added, inputBytesByPath, other, erasure);
  }

  public Outcome withErasure(ErasureReport report) {
    return new Outcome(status, code, reason, removed, added, inputBytesByPath, counts, report);
  }
}
