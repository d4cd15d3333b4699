package io.sinter.engine.internal.publish;

/** The catalog will not take a kind of commit, so that trying again would only repeat the work. */
public final class CatalogRejectionException extends IllegalStateException {

  /** {@code action} completes "does not let Sinter". */
  public CatalogRejectionException(String action, RuntimeException cause) {
    super("The catalog does not let Sinter " + action, cause);
  }
}
