package io.sinter.testing.simulated;

/** A habit or a limit of a {@link TestCatalog}. */
public enum Quirk {
  GZIP,
  PREFIX_IN_DEFAULTS,
  /** Its config tells clients its own address. */
  OVERRIDES_URI,
  /** The first answer to a key is final. */
  IDEMPOTENCY_KEYS,
  /** Names keep the case that they were made with, and match in any. */
  IGNORES_CASE,
  /** It refuses {@code polaris.*}. */
  RESERVED_PROPERTIES,
  /** It has no nested namespaces. */
  FLAT,
  /** Though it is flat, it answers a request for a namespace's children with an empty list. */
  LISTS_NO_CHILDREN,
  /** It shows the head of main alone. */
  ONE_SNAPSHOT,
  /**
   * Its tables have a commit id and {@code gc.enabled=false}, and neither parent nor metadata log.
   */
  NESSIE_PROPERTIES,
  NO_EXPIRY,
  NO_RENAME,
  /** It does not know the update that sets them. */
  NO_PARTITION_STATISTICS,
  /** It has no endpoint for commits to several tables. */
  NO_TRANSACTIONS,
  /** It refuses a page of over 100 entries, and sends no more than that unasked. */
  SMALL_PAGES,
  /** It calls {@code next-page-token} {@code nextPageToken}. */
  CAMEL_CASE_PAGE_TOKEN,
  /** It serves a client that does not say who it is. */
  OPEN,
  /** It gives keys for a table on S3 to a client that asks for them. */
  VENDS,
  /** It signs for a table on S3, unless the client has asked only for something else. */
  SIGNS,
  /** It refuses to load or create a table for a client that asks for keys. */
  REFUSES_VENDING,
  /** The same for a client that asks for signing alone. */
  REFUSES_SIGNING,
  /** It answers a client that asks for signing alone with 500. */
  FAILS_SIGNING,
  /** It refuses a load or a commit unless it asks for keys, or if it does and none are vended. */
  STRICT_VENDING,
  /** No commit may set or remove a property. */
  NO_PROPERTIES
}
