package io.sinter.engine.internal.policy;

/** The size classes of data files, which health and planning must agree on. */
public record FileSizes(long target, long small) {
  public boolean isFragment(long bytes) {
    return bytes < small;
  }

  /** A fragment or a segment: a file that is worth merging with others. */
  public boolean isUndersized(long bytes) {
    return isFragment(bytes) || bytes < target - target / 4;
  }

  public long filesNeeded(long bytes) {
    return (bytes + target - 1) / target;
  }
}
