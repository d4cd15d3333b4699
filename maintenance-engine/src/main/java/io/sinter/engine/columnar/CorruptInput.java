package io.sinter.engine.columnar;

/** A file breaks Parquet's format. Whoever knows the file adds its name. */
final class CorruptInput extends RuntimeException {
  static CorruptInput beyondBudget(long bytes) {
    return new CorruptInput("a page claims " + bytes + " bytes, more than the memory budget");
  }

  CorruptInput(String reason) {
    super(reason);
  }

  CorruptInput(String reason, Exception cause) {
    super(reason + " (" + cause.getMessage() + ")", cause);
  }
}
