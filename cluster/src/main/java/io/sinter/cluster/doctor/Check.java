package io.sinter.cluster.doctor;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** One thing that Sinter needs in order to work, and whether it has it. */
public record Check(String name, Status status, String message) {
  /** {@code SKIPPED} if it could not be tried. */
  public enum Status {
    OK,
    WARNING,
    FAILED,
    SKIPPED;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Check ok(String name, String message) {
    return new Check(name, Status.OK, message);
  }

  static Check warning(String name, String message) {
    return new Check(name, Status.WARNING, message);
  }

  static Check failed(String name, String message) {
    return new Check(name, Status.FAILED, message);
  }

  static Check skipped(String name, String message) {
    return new Check(name, Status.SKIPPED, message);
  }
}
