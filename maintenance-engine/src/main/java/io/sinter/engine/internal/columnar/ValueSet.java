package io.sinter.engine.internal.columnar;

/**
 * Takes the values of one column as Parquet stores them in a file of Iceberg's, without nulls. Each
 * comes at least once, and from one thread at a time.
 */
public interface ValueSet {
  /** A boolean, an integer, or the bits of a floating-point number, with every NaN alike. */
  void add(long number);

  void add(byte[] bytes, int start, int length);
}
