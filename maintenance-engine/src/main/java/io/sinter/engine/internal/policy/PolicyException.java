package io.sinter.engine.internal.policy;

import org.jspecify.annotations.Nullable;

/** A policy that cannot be read. The message names the key, where it was set, and the way out. */
public final class PolicyException extends IllegalArgumentException {
  private final String property;

  PolicyException(String property, String source, @Nullable String problem) {
    super("Cannot read " + property + " of " + source + ": " + problem);
    this.property = property;
  }

  /** A run was given a value for a key that is fixed at another. */
  PolicyException(PolicyKey<?> key, Policy.Entry fixed) {
    super(
        "Cannot set %s for a run: %s fixes it at %s. Leave it out, or change it there."
            .formatted(key.name(), fixed.source(), fixed.text()));
    this.property = key.property();
  }

  boolean isAbout(PolicyKey<?> key) {
    return Units.normalize(property).equals(key.property());
  }
}
