package io.sinter.cluster.store;

/** The store's database could not be reached, or failed a statement. */
public final class StoreException extends RuntimeException {
  StoreException(RuntimeException cause) {
    super(cause);
  }
}
