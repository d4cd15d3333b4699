package io.sinter.proxy.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.proxy.http.ErrorBody;
import io.sinter.proxy.http.HttpException;
import io.sinter.proxy.http.JsonBody;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.RetryableValidationException;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NoSuchViewException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.apache.iceberg.rest.RESTResponse;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the embedded catalog says to one request. */
record EmbeddedResponse(int status, @Nullable String etag, Buffer body) {
  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedCatalog.class);

  private static final Map<Class<? extends RuntimeException>, Integer> STATUSES =
      Map.of(
          IllegalArgumentException.class, 400,
          ValidationException.class, 400,
          NoSuchNamespaceException.class, 404,
          NoSuchTableException.class, 404,
          NoSuchViewException.class, 404,
          NotFoundException.class, 404,
          UnsupportedOperationException.class, 406,
          AlreadyExistsException.class, 409,
          CommitFailedException.class, 409,
          NamespaceNotEmptyException.class, 409);

  /**
   * A success, or 304 for a table that the client has already.
   *
   * @param knownEtag the client's {@code If-None-Match}
   */
  static EmbeddedResponse of(@Nullable RESTResponse response, @Nullable String knownEtag) {
    if (response == null) {
      return new EmbeddedResponse(204, null, Buffer.buffer());
    }
    String etag = response instanceof LoadTableResponse table ? etag(table) : null;
    if (etag != null && etag.equals(knownEtag)) {
      return new EmbeddedResponse(304, etag, Buffer.buffer());
    }
    try {
      return new EmbeddedResponse(
          200, etag, Buffer.buffer(EmbeddedRequest.MAPPER.writeValueAsBytes(response)));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  static EmbeddedResponse of(Throwable failure) {
    int status = status(failure);
    if (status == 500) {
      LOG.warn("The embedded catalog failed: {}", failure.toString());
    }
    String type =
        failure instanceof HttpException rejection
            ? rejection.type()
            : failure.getClass().getSimpleName();
    // Iceberg's own message is the statement.
    String message =
        failure instanceof UncheckedSQLException && failure.getCause() != null
            ? "The embedded catalog's database failed: " + Causes.describe(failure.getCause())
            : requireNonNullElse(failure.getMessage(), type);
    return new EmbeddedResponse(status, null, JsonBody.write(ErrorBody.of(status, type, message)));
  }

  void writeTo(HttpServerResponse response) {
    if (etag != null) {
      response.putHeader(HttpHeaders.ETAG, etag);
    }
    if (body.length() > 0) {
      response.putHeader(HttpHeaders.CONTENT_TYPE, JsonBody.CONTENT_TYPE);
    }
    response.setStatusCode(status).end(body);
  }

  private static int status(Throwable failure) {
    if (failure instanceof HttpException rejection) {
      return rejection.status();
    }
    // A stale sequence number or row id is a conflict, though it is also a ValidationException.
    if (failure instanceof RetryableValidationException) {
      return 409;
    }
    return STATUSES.entrySet().stream()
        .filter(known -> known.getKey().isInstance(failure))
        .mapToInt(Map.Entry::getValue)
        .findAny()
        .orElse(500);
  }

  /** Metadata files never change, but a load may ask for fewer snapshots than one holds. */
  private static @Nullable String etag(LoadTableResponse table) {
    if (table.metadataLocation() == null) {
      return null;
    }
    String version = table.metadataLocation() + " " + table.tableMetadata().snapshots().size();
    return "\"" + UUID.nameUUIDFromBytes(version.getBytes(UTF_8)) + "\"";
  }
}
