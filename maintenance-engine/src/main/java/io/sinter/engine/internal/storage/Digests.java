package io.sinter.engine.internal.storage;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Hash functions that every JVM has. */
public final class Digests {
  private Digests() {}

  public static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JVM has SHA-256", e);
    }
  }
}
