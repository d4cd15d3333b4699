package io.sinter.cluster.catalog;

import org.apache.iceberg.exceptions.RESTException;

/** A request succeeded by its status, and its answer is not what an Iceberg catalog sends. */
final class UnreadableAnswerException extends RESTException {
  UnreadableAnswerException(RuntimeException cause) {
    super(
        cause,
        "The answer is not a valid Iceberg response, so it may come from a gateway in front of the catalog");
  }
}
