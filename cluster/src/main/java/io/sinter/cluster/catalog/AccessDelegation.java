package io.sinter.cluster.catalog;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.engine.internal.storage.CatalogAnswer;
import io.sinter.engine.internal.storage.Causes;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.jspecify.annotations.Nullable;

/**
 * Finds out how to ask a catalog for access to a table's storage. No one value of the header suits
 * all catalogs: some refuse a request for what they cannot give, some refuse a request that does
 * not ask, and some sign only if they are asked for nothing else. The answer can depend on the
 * table's bucket or kind, so it is kept for each table.
 */
public final class AccessDelegation implements RestCall.Interceptor {
  static final String HEADER = "X-Iceberg-Access-Delegation";
  static final String CREDENTIALS = "vended-credentials";
  private static final String SIGNING = "remote-signing";
  private static final String NOTHING = "";

  /** For a table that gets no grant, since an admin may turn on vending. */
  private static final Duration ASK_AGAIN = Duration.ofHours(1);

  /** With one of these the admin has said how Sinter gets to S3, and signing would override it. */
  private static final List<String> OWN_S3_ACCESS =
      List.of(
          "s3.access-key-id",
          "client.credentials-provider",
          "client.factory",
          "s3.client-factory-impl",
          StorageGrant.SIGNING_ENABLED);

  /**
   * What a catalog gave for a table.
   *
   * @param header the value that it was asked with
   * @param refusal its answer to the first value that it refused
   */
  public record Finding(String header, StorageGrant grant, @Nullable String refusal) {}

  private record Known(Finding finding, Instant grantEnded, Instant askAgain) {}

  private final @Nullable String configured;
  private final List<String> values;
  private final InstantSource clock;
  private final Cache<String, Known> byPath = Caffeine.newBuilder().maximumSize(200_000).build();

  /** {@code properties} are those that the admin gave the catalog. */
  AccessDelegation(Map<String, String> properties, InstantSource clock) {
    this.configured =
        properties.keySet().stream()
            .filter((ClientProperties.HEADER + HEADER)::equalsIgnoreCase)
            .map(properties::get)
            .findAny()
            .orElse(null);
    this.values =
        OWN_S3_ACCESS.stream().anyMatch(properties::containsKey)
            ? List.of(CREDENTIALS, NOTHING)
            : List.of(CREDENTIALS, SIGNING, NOTHING);
    this.clock = clock;
  }

  /** Empty unless the table at this path has been loaded. */
  Optional<Finding> findingFor(String path) {
    return Optional.ofNullable(byPath.getIfPresent(path)).map(Known::finding);
  }

  @Override
  public @Nullable Object send(RestCall call) {
    if (call.responseType() != LoadTableResponse.class) {
      return call.send();
    } else if (configured != null) {
      Object response = call.send();
      if (call.isGet() && response instanceof LoadTableResponse table) {
        remember(call, configured, StorageGrant.of(table), null);
      }
      return response;
    }
    Known known = byPath.getIfPresent(call.path());
    if (!call.isGet()) {
      // A commit is sent once, and asks as the load before it did.
      return known == null ? call.send() : ask(call, known.finding().header());
    }
    if (known != null && clock.instant().isBefore(known.askAgain())) {
      try {
        LoadTableResponse table = ask(call, known.finding().header());
        if (table == null || StorageGrant.of(table) == known.finding().grant()) {
          return table;
        }
      } catch (RuntimeException e) {
        if (!refusesHeader(e)) {
          throw e;
        }
      }
    }
    return negotiate(call);
  }

  private @Nullable LoadTableResponse negotiate(RestCall call) {
    RuntimeException refusal = null;
    for (String header : values) {
      try {
        LoadTableResponse table = ask(call, header);
        if (table == null) {
          return null;
        }
        if (header.equals(CREDENTIALS) && needsSigning(table)) {
          return signedIfPossible(call, table);
        }
        remember(call, header, StorageGrant.of(table), refusal);
        return table;
      } catch (ConditionalLoad.NotModifiedException e) {
        if (refusal != null) {
          // Otherwise each poll of an idle table would be refused first.
          remember(call, header, StorageGrant.NONE, refusal);
        }
        throw e;
      } catch (RuntimeException e) {
        if (!refusesHeader(e)) {
          throw e;
        }
        refusal = refusal == null ? e : refusal;
      }
    }
    throw requireNonNull(refusal);
  }

  private boolean needsSigning(LoadTableResponse table) {
    return values.contains(SIGNING)
        && StorageGrant.of(table) == StorageGrant.NONE
        && table.tableMetadata().location().startsWith("s3");
  }

  /** {@code plain} is the table as the catalog has just given it, with no grant. */
  private LoadTableResponse signedIfPossible(RestCall call, LoadTableResponse plain) {
    try {
      LoadTableResponse signed = ask(call, SIGNING);
      if (signed != null && StorageGrant.of(signed) != StorageGrant.NONE) {
        remember(call, SIGNING, StorageGrant.of(signed), null);
        return signed;
      }
    } catch (RuntimeException e) {
      CatalogAnswer answer = CatalogAnswer.of(e);
      if (answer == CatalogAnswer.THROTTLED || e instanceof ConditionalLoad.NotModifiedException) {
        throw e;
      } else if (!refusesHeader(e) && !answer.isDenial()) {
        // That says nothing about signing, so the next load asks again.
        byPath.invalidate(call.path());
        return plain;
      }
    }
    remember(call, CREDENTIALS, StorageGrant.NONE, null);
    return plain;
  }

  private static @Nullable LoadTableResponse ask(RestCall call, String header) {
    return (LoadTableResponse) call.withHeader(HEADER, header).send();
  }

  /** A 403 is about Sinter's rights to the data, and is no reason to get at it in another way. */
  private static boolean refusesHeader(RuntimeException failure) {
    CatalogAnswer answer = CatalogAnswer.of(failure);
    return answer == CatalogAnswer.BAD_REQUEST
        || answer == CatalogAnswer.UNSUPPORTED
        || answer == CatalogAnswer.NOT_ALLOWED;
  }

  private void remember(
      RestCall call, String header, StorageGrant grant, @Nullable RuntimeException refusal) {
    Finding finding = new Finding(header, grant, refusal == null ? null : Causes.describe(refusal));
    Instant now = clock.instant();
    if (grant != StorageGrant.NONE) {
      byPath.put(call.path(), new Known(finding, Instant.MAX, Instant.MAX));
      return;
    }
    // A grant that has just stopped may be back soon, so the wait doubles from nothing.
    Known former = byPath.getIfPresent(call.path());
    Instant ended =
        former == null ? Instant.EPOCH : Collections.min(List.of(former.grantEnded(), now));
    Duration wait = Collections.min(List.of(ASK_AGAIN, Duration.between(ended, now)));
    byPath.put(call.path(), new Known(finding, ended, now.plus(wait)));
  }
}
