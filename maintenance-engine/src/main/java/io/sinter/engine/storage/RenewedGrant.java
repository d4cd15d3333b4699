package io.sinter.engine.storage;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a table's grant fresh by asking for it again. Iceberg's own refresh needs an endpoint that
 * few catalogs have, and calls it without pause for credentials that last under five minutes.
 */
final class RenewedGrant {
  private static final Logger LOG = LoggerFactory.getLogger(RenewedGrant.class);

  /** So that storage which denies everything does not flood the catalog. */
  private static final Duration LEAST_GAP = Duration.ofSeconds(1);

  private final Supplier<Grant> source;
  private final Clock clock;
  private final ReentrantLock asking = new ReentrantLock();
  private volatile Grant grant;
  private volatile Instant due;
  private Instant asked = Instant.MIN;

  RenewedGrant(Grant first, Supplier<Grant> source, Clock clock) {
    this.source = source;
    this.clock = clock;
    this.grant = first;
    this.due = halfway(first, clock.instant());
  }

  /** Renews it once half of its life is over. Other threads go on with the old one meanwhile. */
  Grant current() {
    if (!clock.instant().isBefore(due) && asking.tryLock()) {
      try {
        ask();
      } finally {
        asking.unlock();
      }
    }
    return grant;
  }

  /** For when storage has refused a grant. It is the same one if no other is to be had. */
  Grant after(Grant refused) {
    asking.lock();
    try {
      if (grant.equals(refused)) {
        ask();
      }
      return grant;
    } finally {
      asking.unlock();
    }
  }

  private void ask() {
    if (clock.instant().isBefore(asked.plus(LEAST_GAP))) {
      return;
    }
    try {
      grant = source.get();
    } catch (RuntimeException e) {
      LOG.warn("Cannot renew storage credentials: {}", Causes.describe(e));
    }
    asked = clock.instant();
    due = halfway(grant, asked);
  }

  private static Instant halfway(Grant grant, Instant now) {
    return grant
        .expiry()
        .map(expiry -> now.plus(Duration.between(now, expiry).dividedBy(2)))
        .orElse(Instant.MAX);
  }
}
