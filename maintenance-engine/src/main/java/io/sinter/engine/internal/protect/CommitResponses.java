package io.sinter.engine.internal.protect;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Set;

/** Which answers of a catalog prove that it has not applied a commit, and never will. */
public final class CommitResponses {
  /**
   * Not every 4xx is among them. A catalog or a gateway that stops waiting answers 408, 460 or 499
   * while the work may go on.
   */
  private static final Set<Integer> REFUSALS =
      Set.of(
          400, 401, 402, 403, 404, 405, 406, 407, 409, 410, 411, 412, 413, 414, 415, 416, 417, 419,
          421, 422, 423, 425, 426, 428, 429, 431, 451, 501);

  /** Lakekeeper's 409 for a second post of an idempotency key whose first is still at work. */
  private static final String IN_PROGRESS = "RequestInProgress";

  private CommitResponses() {}

  public static boolean isDefiniteRejection(int status, JsonNode body) {
    return REFUSALS.contains(status)
        && !body.path("error").path("type").asText().equals(IN_PROGRESS);
  }
}
