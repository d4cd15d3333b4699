package io.sinter.proxy.catalog;

import io.sinter.engine.internal.protect.ClientExchange;
import java.time.Duration;
import java.util.Optional;

/** A commit on the catalog port. Its calls block. */
public interface CommitExchange extends ClientExchange<Reply> {
  /** Empty unless the catalog refused the commit and it was sent anew. */
  Optional<Duration> timeSinceRejection();
}
