package io.sinter.cluster.doctor;

import java.util.List;
import java.util.Locale;

/** Something about a table that an operator should know before enabling it. */
public record DoctorFinding(Kind kind, List<String> namespace, String name, String message) {
  /** In the order in which they are listed. */
  public enum Kind {
    SKIPPED,
    LARGE_METADATA,
    OVERLAP,
    GC_DISABLED,
    STREAMING,
    OTHER_COMPACTOR,
    UNPROTECTED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }
}
