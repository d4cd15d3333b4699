package io.sinter.cluster.store;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.internal.storage.Json;
import java.net.URI;
import java.util.List;
import java.util.Map;

/** The catalogs that were added through the API, and a record of the configured ones. */
public record CatalogStore(Sql sql) {
  /**
   * One catalog.
   *
   * @param sealedProperties all properties of Sinter's own client, encrypted; empty if it has none
   */
  public record Registration(
      String name,
      URI uri,
      Map<String, String> policy,
      String sealedProperties,
      List<String> storageRoots,
      Map<String, String> fixedPolicy) {
    /** A row of an earlier release lacks the limits. */
    public Registration {
      storageRoots = requireNonNullElse(storageRoots, List.of());
      fixedPolicy = requireNonNullElse(fixedPolicy, Map.of());
    }
  }

  /** In the order of their names. */
  public List<Registration> all() {
    return sql.documents(Registration.class, "SELECT registration FROM catalogs ORDER BY name");
  }

  /** False if there is another of that name, and it may not be replaced. */
  public boolean save(Registration catalog, boolean replace) {
    String onConflict = replace ? "UPDATE SET registration = excluded.registration" : "NOTHING";
    String insert = "INSERT INTO catalogs VALUES (?, ?) ON CONFLICT (name) DO " + onConflict;
    return sql.execute(insert, catalog.name(), Json.write(catalog)) > 0;
  }

  /** False if the former one has been changed or deleted, as by another node. */
  public boolean update(Registration former, Registration catalog) {
    String update = "UPDATE catalogs SET registration = ? WHERE name = ? AND registration = ?";
    // One registration can be written in several ways, so the row's own text is compared.
    return sql.strings("SELECT registration FROM catalogs WHERE name = ?", former.name()).stream()
        .filter(text -> Json.read(text, Registration.class).equals(former))
        .anyMatch(text -> sql.execute(update, Json.write(catalog), former.name(), text) > 0);
  }

  public ServedCatalogs servedCatalogs() {
    return sql.document(ServedCatalogs.class, "SELECT served FROM served")
        .orElse(ServedCatalogs.NONE);
  }

  public void saveServedCatalogs(ServedCatalogs served) {
    sql.execute(
        "INSERT INTO served VALUES (1, ?) ON CONFLICT (one) DO UPDATE SET served = excluded.served",
        Json.write(served));
  }

  /** False if there is none. */
  public boolean delete(String name) {
    return sql.execute("DELETE FROM catalogs WHERE name = ?", name) > 0;
  }
}
