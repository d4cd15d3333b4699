package io.sinter.cluster.catalog;

import io.sinter.engine.internal.storage.CatalogAnswer;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.ErrorHandler;
import org.apache.iceberg.rest.responses.ErrorResponse;

/**
 * Attaches the HTTP status of one request to its failure. Iceberg's client drops the status, and
 * goes by the code in the body. It also takes any 404 for a missing table or namespace, though a
 * gateway with a bad route sends one too, so a 404 is accepted only from the catalog.
 */
final class StatusErrorHandler extends ErrorHandler {
  private static final int NOT_FOUND = 404;

  private final ErrorHandler standard;
  private final boolean hasBody;
  private int status;
  private boolean sawError;

  StatusErrorHandler(ErrorHandler standard, boolean hasBody) {
    this.standard = standard;
    this.hasBody = hasBody;
  }

  @Override
  public ErrorResponse parseResponse(int code, String body) {
    status = code;
    return standard.parseResponse(code, body);
  }

  /** Whether the request's status was that of a failure. */
  boolean sawError() {
    return sawError;
  }

  @Override
  public void accept(ErrorResponse error) {
    sawError = true;
    // A body that is no Iceberg error gets no type, and an empty one gets the client's own.
    if (hasBody
        && error.code() == NOT_FOUND
        && (error.type() == null || error.type().equals(RESTException.class.getSimpleName()))) {
      throw new RESTException(
          "The answer was a 404 without an Iceberg error, so it may come from a gateway in front of the catalog");
    }
    try {
      standard.accept(error);
    } catch (RuntimeException e) {
      // A response without a body is not parsed, and its code is the status.
      CatalogAnswer.attach(e, status == 0 ? error.code() : status, error.type());
      throw e;
    }
  }
}
