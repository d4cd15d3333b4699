package io.sinter.engine.internal.reachable;

/** Storage delivered a manifest or a manifest list, and it is not whole. */
public final class DamagedManifestException extends IllegalStateException {
  DamagedManifestException(String location, String problem) {
    super("Cannot read " + location + ": " + problem);
  }
}
