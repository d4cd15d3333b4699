package io.sinter.engine.internal.storage;

import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.jspecify.annotations.Nullable;

/** What a catalog meant when it failed a request. No exception message is ever consulted. */
public enum CatalogAnswer {
  /** The request is invalid. Some catalogs also say this of a commit that is merely stale. */
  BAD_REQUEST,
  UNAUTHENTICATED,
  FORBIDDEN,
  /** The catalog has the operation, but does not allow it here. */
  NOT_ALLOWED,
  UNSUPPORTED,
  TIMED_OUT,
  TOO_LARGE,
  THROTTLED,
  /** Any other status, or no answer at all. */
  OTHER;

  /** OAuth's error codes for a client that it does not accept, which may come with a 400. */
  private static final Set<String> OAUTH_REJECTIONS =
      Set.of("invalid_client", "invalid_grant", "invalid_scope", "unauthorized_client");

  /** Travels as a suppressed exception, because Iceberg relies on the types that it throws. */
  private static final class HttpStatus extends RuntimeException {
    final CatalogAnswer answer;

    HttpStatus(int status, boolean oauthRejection) {
      super("The HTTP status was " + status + ".", null, false, false);
      this.answer = oauthRejection ? UNAUTHENTICATED : of(status);
    }
  }

  public static CatalogAnswer of(int status) {
    return switch (status) {
      case 400 -> BAD_REQUEST;
      case 401, 407, 419 -> UNAUTHENTICATED;
      case 403 -> FORBIDDEN;
      case 405, 422 -> NOT_ALLOWED;
      case 406, 501 -> UNSUPPORTED;
      case 408 -> TIMED_OUT;
      case 413 -> TOO_LARGE;
      case 429 -> THROTTLED;
      default -> OTHER;
    };
  }

  /**
   * Goes by the status that was attached to the failure or to one of its causes. A catalog that a
   * library user built attaches none, so then the failure's own type decides.
   */
  public static CatalogAnswer of(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(Causes.MAX_DEPTH)
        .flatMap(cause -> Stream.of(cause.getSuppressed()))
        .filter(HttpStatus.class::isInstance)
        .map(status -> ((HttpStatus) status).answer)
        .findFirst()
        .orElseGet(() -> ofType(failure));
  }

  /** Records the HTTP status and the error type of the response that caused a failure. */
  public static void attach(RuntimeException failure, int status, @Nullable String type) {
    failure.addSuppressed(new HttpStatus(status, type != null && OAUTH_REJECTIONS.contains(type)));
  }

  /** Whether Sinter lacks a right or the catalog lacks a feature, whatever the table holds. */
  public boolean isDenial() {
    return this == FORBIDDEN || this == NOT_ALLOWED || this == UNSUPPORTED;
  }

  /** Whether the remedy lies in Sinter's credentials or in their grants. */
  public boolean rejectsIdentity() {
    return this == UNAUTHENTICATED || this == FORBIDDEN;
  }

  private static CatalogAnswer ofType(Throwable failure) {
    if (failure instanceof BadRequestException || failure instanceof IllegalArgumentException) {
      return BAD_REQUEST;
    } else if (failure instanceof NotAuthorizedException) {
      return UNAUTHENTICATED;
    } else if (failure instanceof ForbiddenException) {
      return FORBIDDEN;
    }
    return failure instanceof UnsupportedOperationException ? UNSUPPORTED : OTHER;
  }
}
