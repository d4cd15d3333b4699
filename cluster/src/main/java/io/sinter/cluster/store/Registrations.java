package io.sinter.cluster.store;

import io.sinter.engine.storage.Json;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Jdbi;

/** The catalogs that were added through the API. */
public final class Registrations {
  /**
   * One catalog.
   *
   * @param sealedProperties all properties of Sinter's own client, encrypted
   */
  public record Registration(
      String name, URI uri, Map<String, String> policy, String sealedProperties) {}

  private final Jdbi jdbi;

  Registrations(Jdbi jdbi) {
    this.jdbi = jdbi;
  }

  /** In the order of their names. */
  public List<Registration> all() {
    return jdbi.withHandle(
        handle ->
            handle
                .select("SELECT registration FROM catalogs ORDER BY name")
                .map((row, context) -> Json.read(row.getString(1), Registration.class))
                .list());
  }

  /** In place of any other of that name. */
  public void save(Registration catalog) {
    jdbi.useHandle(
        handle ->
            handle.execute(
                "INSERT INTO catalogs VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET registration = excluded.registration",
                catalog.name(),
                Json.write(catalog)));
  }

  /** False if there is none. */
  public boolean delete(String name) {
    return jdbi.withHandle(
        handle -> handle.execute("DELETE FROM catalogs WHERE name = ?", name) > 0);
  }
}
