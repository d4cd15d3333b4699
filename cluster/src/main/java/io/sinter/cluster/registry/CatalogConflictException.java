package io.sinter.cluster.registry;

/** A catalog cannot be added or removed, because of the catalogs that there are. */
public final class CatalogConflictException extends RuntimeException {
  CatalogConflictException(String message) {
    super(message);
  }
}
