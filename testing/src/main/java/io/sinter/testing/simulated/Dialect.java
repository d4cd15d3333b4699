package io.sinter.testing.simulated;

import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a catalog differs from the reference one. Nessie and Unity are as their servers behave, the
 * other open-source catalogs as their source reads, and the services as their makers and users
 * describe them.
 */
public enum Dialect {
  POLARIS(
      "/api/catalog",
      "analytics",
      "analytics",
      SignIn.OAUTH2,
      "Polaris-Realm",
      Quirk.GZIP,
      Quirk.RESERVED_PROPERTIES,
      Quirk.VENDS,
      Quirk.REFUSES_SIGNING),
  LAKEKEEPER(
      "/catalog",
      "0198c2f1-7d3e-7a41-9c55-3b1f6e2a8d10",
      "analytics",
      SignIn.OAUTH2,
      "x-project-id",
      Quirk.PREFIX_IN_DEFAULTS,
      Quirk.OVERRIDES_URI,
      Quirk.IDEMPOTENCY_KEYS,
      Quirk.IGNORES_CASE,
      Quirk.VENDS),
  NESSIE(
      "/iceberg",
      "main%7Cwarehouse",
      "warehouse",
      SignIn.TOKEN,
      null,
      Quirk.PREFIX_IN_DEFAULTS,
      Quirk.OVERRIDES_URI,
      Quirk.ONE_SNAPSHOT,
      Quirk.NESSIE_PROPERTIES,
      Quirk.NO_EXPIRY,
      Quirk.SIGNS),
  GRAVITINO(
      "/iceberg",
      "",
      null,
      SignIn.TOKEN,
      null,
      Quirk.NO_TRANSACTIONS,
      Quirk.VENDS,
      Quirk.REFUSES_SIGNING),
  UNITY(
      "/api/2.1/unity-catalog/iceberg",
      "catalogs/main",
      "main",
      SignIn.TOKEN,
      null,
      Quirk.FLAT,
      Quirk.LISTS_NO_CHILDREN,
      Quirk.NO_TRANSACTIONS,
      Quirk.VENDS),
  DATABRICKS(
      "/api/2.1/unity-catalog/iceberg-rest",
      "catalogs/main",
      "main",
      SignIn.TOKEN,
      null,
      Quirk.FLAT,
      Quirk.VENDS),
  BIGLAKE(
      "/iceberg/v1/restcatalog",
      "projects/123456/catalogs/lake",
      "gs://lake",
      SignIn.TOKEN,
      "x-goog-user-project",
      Quirk.VENDS,
      Quirk.STRICT_VENDING),
  GLUE(
      "/iceberg",
      "catalogs/123456789012",
      "123456789012",
      SignIn.SIGV4,
      null,
      Quirk.FLAT,
      Quirk.SMALL_PAGES),
  S3_TABLES(
      "/iceberg",
      "arn%3Aaws%3As3tables%3Aus-east-1%3A123456789012%3Abucket%2Flake",
      "arn:aws:s3tables:us-east-1:123456789012:bucket/lake",
      SignIn.SIGV4,
      null,
      Quirk.FLAT,
      Quirk.CAMEL_CASE_PAGE_TOKEN);

  /** How a client proves who it is. */
  public enum SignIn {
    OAUTH2,
    TOKEN,
    SIGV4
  }

  final String basePath;
  final String prefix;
  final @Nullable String warehouse;
  final SignIn signIn;

  /** Every request must carry it. */
  final @Nullable String header;

  @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
  final Set<Quirk> quirks;

  Dialect(
      String basePath,
      String prefix,
      @Nullable String warehouse,
      SignIn signIn,
      @Nullable String header,
      Quirk... quirks) {
    this.basePath = basePath;
    this.prefix = prefix;
    this.warehouse = warehouse;
    this.signIn = signIn;
    this.header = header;
    this.quirks = Set.of(quirks);
  }

  public boolean has(Quirk quirk) {
    return quirks.contains(quirk);
  }

  /** Whether a signature ties each request to the catalog's own host. */
  public boolean signs() {
    return signIn == SignIn.SIGV4;
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace("_", "");
  }
}
