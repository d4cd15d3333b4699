package io.sinter.cluster.catalog;

import com.fasterxml.jackson.annotation.JsonAnySetter;
import io.sinter.engine.internal.storage.CatalogAnswer;
import java.util.HashSet;
import java.util.Set;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.responses.ListNamespacesResponse;
import org.apache.iceberg.rest.responses.ListTablesResponse;
import org.jspecify.annotations.Nullable;

/**
 * Gets every page of a listing, also from a catalog that strays from the specification. Cleanup
 * cannot spare the files of a table that it has never seen.
 */
final class ListingPages implements RestCall.Interceptor {
  private static final String SIZE = "pageSize";

  /** S3 Tables spells {@code next-page-token} so, and Iceberg's client would stop at one page. */
  private static final String OTHER_SPELLING = "nextPageToken";

  /** Those of the listing in progress. Iceberg's client gets all of its pages on one thread. */
  private static final ThreadLocal<Set<String>> TOKENS = ThreadLocal.withInitial(HashSet::new);

  private volatile boolean refusesSize;

  @Override
  public @Nullable Object send(RestCall call) {
    if (call.responseType() == ListTablesResponse.class) {
      return page(call.withResponseType(Tables.class));
    } else if (call.responseType() == ListNamespacesResponse.class) {
      return page(call.withResponseType(Namespaces.class));
    }
    return call.send();
  }

  private @Nullable Object page(RestCall call) {
    Set<String> seen = TOKENS.get();
    if (call.query().getOrDefault("pageToken", "").isEmpty()) {
      seen.clear();
    }
    Object response = withAcceptedSize(call);
    String next = response instanceof Page page ? page.nextPageToken() : null;
    if (next == null) {
      TOKENS.remove();
    } else if (!seen.add(next)) {
      throw new RESTException("The catalog's listing does not end: it offers the same page again");
    }
    return response;
  }

  /** An empty token would ask for the first page again. */
  private static @Nullable String tokenOrNull(@Nullable Object value) {
    return value instanceof String text && !text.isEmpty() ? text : null;
  }

  /** The size is meant as an upper bound, but some catalogs refuse one above their own. */
  private @Nullable Object withAcceptedSize(RestCall call) {
    if (refusesSize) {
      return call.withoutParameter(SIZE).send();
    }
    try {
      return call.send();
    } catch (RuntimeException e) {
      // A parent is refused by every catalog that has no nested namespaces.
      if (CatalogAnswer.of(e) != CatalogAnswer.BAD_REQUEST || call.query().containsKey("parent")) {
        throw e;
      }
      Object response = call.withoutParameter(SIZE).send();
      refusesSize = true;
      return response;
    }
  }

  private interface Page {
    @Nullable String nextPageToken();
  }

  static final class Tables extends ListTablesResponse implements Page {
    private @Nullable String token;

    @JsonAnySetter
    void unknownField(String name, @Nullable Object value) {
      if (name.equals(OTHER_SPELLING)) {
        token = tokenOrNull(value);
      }
    }

    @Override
    public @Nullable String nextPageToken() {
      return token == null ? tokenOrNull(super.nextPageToken()) : token;
    }
  }

  static final class Namespaces extends ListNamespacesResponse implements Page {
    private @Nullable String token;

    @JsonAnySetter
    void unknownField(String name, @Nullable Object value) {
      if (name.equals(OTHER_SPELLING)) {
        token = tokenOrNull(value);
      }
    }

    @Override
    public @Nullable String nextPageToken() {
      return token == null ? tokenOrNull(super.nextPageToken()) : token;
    }
  }
}
