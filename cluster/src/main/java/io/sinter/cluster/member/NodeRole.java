package io.sinter.cluster.member;

import java.util.Locale;

/** What a node is there for. */
public enum NodeRole {
  /** Serves engines on the catalog port. */
  PROXY,
  /** Does runs, and may lead. */
  WORKER;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
