package io.sinter.cluster.store;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;

/** The one row that tells a store from all others, and that its copy takes along. */
public record StoreIdentity(Sql sql) {
  static final String TABLE = "store_identity";

  public String id() {
    sql.execute(
        "INSERT INTO store_identity (only_row, id) VALUES (1, ?) ON CONFLICT DO NOTHING",
        UUID.randomUUID().toString());
    return sql.value(String.class, "SELECT id FROM store_identity").orElseThrow();
  }

  /** What the nodes of this store prove to each other. The first to ask makes it. */
  public String clusterSecret() {
    byte[] random = new byte[32];
    new SecureRandom().nextBytes(random);
    id();
    sql.execute(
        "UPDATE store_identity SET cluster_secret = ? WHERE cluster_secret IS NULL",
        HexFormat.of().formatHex(random));
    return sql.value(String.class, "SELECT cluster_secret FROM store_identity").orElseThrow();
  }

  /** Whether it was copied, or given up for another, and so lacks all that came later. */
  public boolean isReplaced() {
    return successor().isPresent();
  }

  /** Takes a replaced store into use again, as one that has nothing to do with its copy. */
  public void reinstate() {
    sql.execute(
        "UPDATE store_identity SET id = ?, cluster_secret = NULL, successor = NULL WHERE successor IS NOT NULL",
        UUID.randomUUID().toString());
  }

  /** The id of the store that took this one's place. The schema may be of an earlier release. */
  Optional<String> successor() {
    return sql.withHandle(
            handle -> handle.select("SELECT * FROM store_identity").mapToMap().findOne())
        .map(row -> (String) row.get("successor"));
  }

  void markReplacedBy(String successor) {
    id();
    sql.execute("UPDATE store_identity SET successor = ?", successor);
  }
}
