package io.sinter.cluster.catalog;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.auth.OAuth2Util;
import org.jspecify.annotations.Nullable;

/**
 * Fetches a new OAuth2 token when the catalog answers 401, and repeats the request once. Iceberg
 * refreshes by the clock alone, and stops for good when one refresh fails, so a revoked token or a
 * short outage of the identity provider would otherwise last until Sinter restarts.
 */
final class TokenRenewal {
  /** A credential that is no longer valid must not cost a sign-in for each table. */
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);

  private final RESTClient http;
  private long notBefore = System.nanoTime();

  private TokenRenewal(RESTClient http) {
    this.http = http;
  }

  /** Iceberg's own client for these properties, with renewal. */
  static RESTClient client(Map<String, String> properties, MetadataReader metadata) {
    HTTPClient http =
        HTTPClient.builder(properties)
            .uri(properties.get(CatalogProperties.URI))
            .withObjectMapper(metadata.mapper())
            .withHeaders(RESTUtil.configHeaders(properties))
            .build();
    ThrottleRetries.install(http);
    return new TokenRenewal(http).wrap(http, AuthSession.EMPTY);
  }

  private RESTClient wrap(RESTClient client, AuthSession session) {
    return (RESTClient)
        Proxy.newProxyInstance(
            RESTClient.class.getClassLoader(),
            new Class<?>[] {RESTClient.class},
            (proxy, method, arguments) ->
                method.getName().equals("withAuthSession")
                        && arguments[0] instanceof AuthSession next
                    ? wrap(client.withAuthSession(next), next)
                    : send(client, session, method, arguments));
  }

  private @Nullable Object send(
      RESTClient client, AuthSession session, Method method, Object[] arguments) throws Throwable {
    // A form is a request for a token.
    if (!(session instanceof OAuth2Util.AuthSession oauth)
        || oauth.credential() == null
        || method.getName().equals("postForm")) {
      return CheckedAnswers.call(client, method, arguments);
    }
    String token = oauth.token();
    try {
      return CheckedAnswers.call(client, method, arguments);
    } catch (NotAuthorizedException e) {
      if (!renew(oauth, token)) {
        throw e;
      }
    }
    try {
      return CheckedAnswers.call(client, method, arguments);
    } catch (NotAuthorizedException e) {
      backOff();
      throw e;
    }
  }

  /** Whether the session now has another token than the one that was refused. */
  private synchronized boolean renew(OAuth2Util.AuthSession session, String refused) {
    if (Objects.equals(session.token(), refused) && System.nanoTime() - notBefore >= 0) {
      session.refresh(http.withAuthSession(AuthSession.EMPTY));
      if (Objects.equals(session.token(), refused)) {
        backOff();
      }
    }
    return !Objects.equals(session.token(), refused);
  }

  private synchronized void backOff() {
    notBefore = System.nanoTime() + AFTER_FAILURE.toNanos();
  }
}
