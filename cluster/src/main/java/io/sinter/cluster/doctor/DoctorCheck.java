package io.sinter.cluster.doctor;

import java.util.Locale;

/** One thing that Sinter needs in order to work, and whether it has it. */
public record DoctorCheck(String name, Status status, String message) {
  /** {@code SKIPPED} if it could not be tried. */
  public enum Status {
    OK,
    WARNING,
    FAILED,
    SKIPPED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static DoctorCheck ok(String name, String message) {
    return new DoctorCheck(name, Status.OK, message);
  }

  static DoctorCheck warning(String name, String message) {
    return new DoctorCheck(name, Status.WARNING, message);
  }

  static DoctorCheck failed(String name, String message) {
    return new DoctorCheck(name, Status.FAILED, message);
  }

  static DoctorCheck skipped(String name, String message) {
    return new DoctorCheck(name, Status.SKIPPED, message);
  }
}
