package io.sinter.engine.internal.storage;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps storage credentials fresh by loading them again. Iceberg's own refresh needs an endpoint
 * that few catalogs have, and calls it without pause for credentials that last under five minutes.
 */
final class RenewingStorageAccess {
  private static final Logger LOG = LoggerFactory.getLogger(RenewingStorageAccess.class);

  /** So that storage which denies everything does not flood the catalog. */
  private static final Duration LEAST_GAP = Duration.ofSeconds(1);

  /** The address of Nessie's signer holds a signature that runs out after three hours, unsaid. */
  private static final Duration SIGNER_AGE = Duration.ofMinutes(30);

  private final Supplier<StorageAccess> source;
  private final Clock clock;
  private final ReentrantLock asking = new ReentrantLock();
  private volatile StorageAccess access;
  private volatile Instant due;
  private Instant asked = Instant.MIN;

  RenewingStorageAccess(StorageAccess first, Supplier<StorageAccess> source, Clock clock) {
    this.source = source;
    this.clock = clock;
    this.access = first;
    this.due = halfway(first, clock.instant());
  }

  /** Renews it once half of its life is over. Other threads go on with the old one meanwhile. */
  StorageAccess current() {
    if (!clock.instant().isBefore(due) && asking.tryLock()) {
      try {
        renew();
      } finally {
        asking.unlock();
      }
    }
    return access;
  }

  /** For when storage has refused the credentials. It is the same one if no other is to be had. */
  StorageAccess renewAfterDenial(StorageAccess refused) {
    asking.lock();
    try {
      if (access.equals(refused)) {
        renew();
      }
      return access;
    } finally {
      asking.unlock();
    }
  }

  private void renew() {
    if (clock.instant().isBefore(asked.plus(LEAST_GAP))) {
      return;
    }
    try {
      access = source.get();
    } catch (RuntimeException e) {
      LOG.warn("Cannot renew storage credentials: {}", Causes.describe(e));
    }
    asked = clock.instant();
    due = halfway(access, asked);
  }

  private static Instant halfway(StorageAccess access, Instant now) {
    return access
        .expiry()
        .map(expiry -> now.plus(Duration.between(now, expiry).dividedBy(2)))
        .orElse(S3Clients.signsRemotely(access.properties()) ? now.plus(SIGNER_AGE) : Instant.MAX);
  }
}
