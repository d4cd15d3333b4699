package io.sinter.cluster.store;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import org.jdbi.v3.core.Handle;

/** The one row that tells a store from all others, and that its copy takes along. */
public final class StoreIdentity {
  static final String TABLE = "store_identity";

  private final Sql sql;

  StoreIdentity(Sql sql) {
    this.sql = sql;
  }

  public String id() {
    return sql.withHandle(StoreIdentity::id);
  }

  /** What the nodes of this store prove to each other. The first to ask makes it. */
  public String clusterSecret() {
    byte[] random = new byte[32];
    new SecureRandom().nextBytes(random);
    return sql.withHandle(
        handle -> {
          id(handle);
          handle.execute(
              "UPDATE store_identity SET cluster_secret = ? WHERE cluster_secret IS NULL",
              HexFormat.of().formatHex(random));
          return handle
              .select("SELECT cluster_secret FROM store_identity")
              .mapTo(String.class)
              .one();
        });
  }

  /** Whether it was copied, or given up for another, and so lacks all that came later. */
  public boolean isReplaced() {
    return sql.withHandle(StoreIdentity::successor).isPresent();
  }

  /** Takes a replaced store into use again, as one that has nothing to do with its copy. */
  public void reinstate() {
    sql.useHandle(
        handle ->
            handle.execute(
                "UPDATE store_identity SET id = ?, cluster_secret = NULL, successor = NULL WHERE successor IS NOT NULL",
                UUID.randomUUID().toString()));
  }

  static String id(Handle handle) {
    handle.execute(
        "INSERT INTO store_identity (only_row, id) VALUES (1, ?) ON CONFLICT DO NOTHING",
        UUID.randomUUID().toString());
    return handle.select("SELECT id FROM store_identity").mapTo(String.class).one();
  }

  /** The id of the store that took this one's place. The schema may be of an earlier release. */
  static Optional<String> successor(Handle handle) {
    return handle
        .select("SELECT * FROM store_identity")
        .mapToMap()
        .findOne()
        .map(row -> (String) row.get("successor"));
  }

  static void replace(Handle handle, String successor) {
    id(handle);
    handle.execute("UPDATE store_identity SET successor = ?", successor);
  }
}
