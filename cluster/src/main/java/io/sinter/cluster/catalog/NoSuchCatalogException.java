package io.sinter.cluster.catalog;

import java.util.Collection;

/** No catalog of that name is configured. */
public final class NoSuchCatalogException extends RuntimeException {
  public NoSuchCatalogException(String name, Collection<String> known) {
    super(
        "There is no catalog named \""
            + name
            + "\". The catalogs are: "
            + String.join(", ", known)
            + ".");
  }
}
