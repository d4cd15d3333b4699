package io.sinter.engine.publish;

/** The catalog will not take a kind of commit, so that trying again would only repeat the work. */
public final class CatalogRefusal extends IllegalStateException {

  /** {@code action} completes "does not let Sinter". */
  public CatalogRefusal(String action, RuntimeException cause) {
    super("The catalog does not let Sinter " + action, cause);
  }
}
