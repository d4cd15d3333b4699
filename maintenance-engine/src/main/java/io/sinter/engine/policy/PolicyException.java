package io.sinter.engine.policy;

import org.jspecify.annotations.Nullable;

/** A policy that cannot be read. The message names the key, where it was set, and the way out. */
public final class PolicyException extends IllegalArgumentException {
  PolicyException(String property, String source, @Nullable String problem) {
    super("Cannot read " + property + " of " + source + ": " + problem);
  }
}
