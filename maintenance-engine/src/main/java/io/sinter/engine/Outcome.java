package io.sinter.engine;

import io.sinter.engine.layout.Totals;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a run ended.
 *
 * @param reason why it was skipped or failed; after a success, the files that it refused, or null
 * @param removed the files that left the table
 * @param added the files that joined it
 * @param inputBytesByPath input bytes by the way they were rewritten
 * @param counts what a cleanup job did, such as {@code snapshots} or {@code rows}
 */
public record Outcome(
    Status status,
    @Nullable String reason,
    Totals removed,
    Totals added,
    Map<String, Long> inputBytesByPath,
    Map<String, Long> counts) {

  public Outcome(
      Status status,
      @Nullable String reason,
      Totals removed,
      Totals added,
      Map<String, Long> inputBytesByPath) {
    this(status, reason, removed, added, inputBytesByPath, Map.of());
  }

  /** A run that failed keeps what it had published. */
  public enum Status {
    SUCCESS,
    SKIPPED,
    FAILED
  }

  public static Outcome skipped(String reason) {
    return new Outcome(Status.SKIPPED, reason, Totals.NONE, Totals.NONE, Map.of());
  }
}
