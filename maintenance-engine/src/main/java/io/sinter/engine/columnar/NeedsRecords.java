package io.sinter.engine.columnar;

import static java.util.Objects.requireNonNull;

/** A file is sound, for all that is known, but only Iceberg's generic reader can take it. */
final class NeedsRecords extends Exception {
  NeedsRecords(String reason) {
    super(reason, null, false, false);
  }

  String reason() {
    return requireNonNull(getMessage());
  }
}
