package io.sinter.proxy.catalog;

import io.sinter.engine.internal.protect.CommitRequest;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * A client's commit, and the upstream as that client may use it. Calls block, and none throws for a
 * fault of the upstream: a commit whose outcome is unknown gives a reply with status 500.
 */
public interface CommitExchange {
  List<CommitRequest> commits();

  /** Whether the commit came by the transaction route, which it may with a single table too. */
  boolean multiTable();

  /** A SHA-256 of the client's credential and address, in hexadecimal. */
  String sender();

  /** Sends the original bytes and headers, once: a second call gives the first call's reply. */
  Reply forward();

  /**
   * Sends another body on the same route with the client's headers, under a fresh idempotency key
   * if the client gave one.
   */
  Reply send(List<CommitRequest> changed);

  /** Loads a table with all its snapshots, with the client's credentials and routing headers. */
  Reply load(TableIdentifier table);
}
