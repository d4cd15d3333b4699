package io.sinter.proxy.catalog;

import io.sinter.engine.internal.protect.CommitResponses;

/**
 * What a client is told when nobody knows whether its commit landed.
 *
 * <p>Only 500 is safe. Java 1.8 and 1.9 post again on 502, 503 and 504, meet their own commit as a
 * conflict and delete its files. PyIceberg and Rust take 503 as a failure, and DuckDB any 4xx.
 */
final class UnknownOutcomeReply {
  static final int STATUS = 500;

  private UnknownOutcomeReply() {}

  static Reply of(String cause) {
    return Reply.error(
        STATUS,
        "CommitStateUnknownException",
        cause + " Check whether the change took effect before you repeat it.");
  }

  /** The reply to a commit, or a 500 in its place if it leaves the outcome open. */
  static Reply replaceIfAmbiguous(Reply reply) {
    int status = reply.status();
    boolean settled =
        switch (status) {
          // Java goes by the code in the body.
          case STATUS -> reply.json().path("error").path("code").asInt() == STATUS;
          case 503 -> reply.header("Retry-After") != null;
          default -> status < 400 || CommitResponses.isDefiniteRejection(status, reply.json());
        };
    return settled ? reply : of("The catalog answered with status " + status + ".");
  }
}
