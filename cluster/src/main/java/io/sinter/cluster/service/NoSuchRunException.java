package io.sinter.cluster.service;

/** The store has no run with the given id. */
public final class NoSuchRunException extends RuntimeException {
  NoSuchRunException(String id) {
    super("There is no run " + id + ".");
  }
}
