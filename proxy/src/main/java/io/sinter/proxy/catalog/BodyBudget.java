package io.sinter.proxy.catalog;

import io.sinter.proxy.http.HttpException;
import java.util.concurrent.atomic.AtomicLong;

/** The memory that all request bodies share. */
final class BodyBudget {
  private final long maxBytes;
  private final AtomicLong used = new AtomicLong();

  BodyBudget(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  long used() {
    return used.get();
  }

  Share newShare() {
    return new Share();
  }

  /** One request's part of the budget. */
  final class Share {
    private final AtomicLong taken = new AtomicLong();

    /** Throws a {@link HttpException} if the memory is not to be had. */
    void take(long bytes) {
      long before = used.addAndGet(bytes) - bytes;
      if (taken.addAndGet(bytes) > maxBytes) {
        throw HttpException.tooLarge(
            "Cannot accept a body that takes more than " + maxBytes + " bytes of memory to read.");
      }
      if (before + bytes > maxBytes) {
        throw RequestRejector.unavailable("too many request bodies are in memory");
      }
    }

    void release() {
      used.addAndGet(-taken.getAndSet(0));
    }
  }
}
