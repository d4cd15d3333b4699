package io.sinter.cluster.catalog;

import java.util.Collection;

/** No catalog of that name is configured. */
public final class NoSuchCatalogException extends RuntimeException {
  public NoSuchCatalogException(String name, Collection<String> known) {
    super(
        "There is no catalog named \"%s\". The catalogs are: %s."
            .formatted(name, String.join(", ", known)));
  }
}
