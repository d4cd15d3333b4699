package io.sinter.testing.simulated;

/** A habit or a limit of a {@link SimulatedCatalog}. */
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
  /** It shows the head of main alone. */
  ONE_SNAPSHOT,
  /**
   * Its tables have a commit id and {@code gc.enabled=false}, and neither parent nor metadata log.
   */
  NESSIE_PROPERTIES,
  NO_EXPIRY,
  /** No commit may set or remove a property. */
  NO_PROPERTIES
}
