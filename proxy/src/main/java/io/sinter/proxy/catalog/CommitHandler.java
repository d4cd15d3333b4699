package io.sinter.proxy.catalog;

/** Decides what is sent upstream for a table commit, and what its client is told. */
@FunctionalInterface
public interface CommitHandler {
  /**
   * Runs on a thread of its own and may block. If it throws, the client gets the reply to the last
   * commit that was sent, or, when none was, its commit is forwarded.
   */
  Reply handle(CommitExchange exchange);
}
