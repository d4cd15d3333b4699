package io.sinter.cli.config;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The server's settings. Each is a key of the file, a {@code SINTER_*} variable and, unless it is a
 * secret, a flag of {@code serve}.
 */
public enum Setting {
  UPSTREAM(
      "URL",
      null,
      "The Iceberg REST catalog to stand in front of. With none, an embedded one runs."),
  BIND("ADDRESS", "127.0.0.1", "The address to listen on."),
  PORT("PORT", "8181", "The catalog port, for engines; 0 for any free one."),
  ADMIN_BIND("ADDRESS", null, "Another address for the admin port."),
  ADMIN_PORT("PORT", "8182", "The admin port; 0 for any free one."),
  DATA_DIR("DIR", "data", "The folder for the store, the admin token and the embedded catalog."),
  STORE("JDBC_URL", null, "The database of runs, if not the data folder's."),
  PUBLIC_URL("URL", null, "Where engines reach the catalog port, behind a load balancer."),
  TRUSTED_FORWARDERS("CIDR,...", null, "Senders whose X-Forwarded-* headers are relayed."),
  TLS_CERT("FILE", null, "A PEM certificate chain, which turns on TLS for both ports."),
  TLS_KEY("FILE", null, "The PEM key of that certificate."),
  MAX_BODY_SIZE("SIZE", "16MB", "The largest request body that the catalog port takes."),
  SLOTS("N", "4", "How many runs go on at one time."),
  REWRITE_THREADS("N", null, "The threads that all rewrites share. Default: one for each core"),
  REWRITE_MEMORY("SIZE", null, "The heap that all rewrites share. Default: two fifths of it"),
  POLL_INTERVAL("TIME", "1m", "The pause between two rounds through a catalog."),
  POLL_RATE("N", "50", "The most listings and table loads a second in such a round."),
  LOG_LEVEL("LEVEL", "info", "error, warn, info or debug."),
  ADMIN_TOKEN("TOKEN", null, "The token that may do all."),
  READ_TOKEN("TOKEN", null, "The token that may only read."),
  SECRET_KEY("KEY", null, "The key that encrypts the properties of added catalogs.");

  private final String label;
  private final @Nullable String fallback;
  private final String meaning;

  Setting(String label, @Nullable String fallback, String meaning) {
    this.label = label;
    this.fallback = fallback;
    this.meaning = meaning;
  }

  public String key() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public String flag() {
    return "--" + key();
  }

  public String variable() {
    return "SINTER_" + name();
  }

  /** A secret has no flag, since any user of the machine can read a command line. */
  public boolean isSecret() {
    return this == ADMIN_TOKEN || this == READ_TOKEN || this == SECRET_KEY;
  }

  public String label() {
    return label;
  }

  public String help() {
    return fallback == null ? meaning : meaning + " Default: " + fallback;
  }

  @Nullable String fallback() {
    return fallback;
  }
}
