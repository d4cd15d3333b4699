package io.sinter.testing.simulated;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/** A simulated catalog's identity provider. It grants client credentials, and no token exchange. */
public final class TokenIssuer {
  private record Grant(String user, Instant expiry) {}

  private final Map<String, Grant> grants = new ConcurrentHashMap<>();
  private final AtomicInteger refusals = new AtomicInteger();
  private volatile Duration lifetime = Duration.ofHours(1);
  private volatile boolean down;

  TokenIssuer() {}

  static String secretOf(String user) {
    return "secret-of-" + user;
  }

  /** A token that does not expire. */
  public String tokenFor(String user) {
    return grant(user, Instant.MAX);
  }

  public void setLifetime(Duration next) {
    lifetime = next;
  }

  /** While it is down it issues nothing, and the tokens that are out stay valid. */
  public void setDown(boolean isDown) {
    down = isDown;
  }

  public void revoke(String user) {
    grants.values().removeIf(grant -> grant.user.equals(user));
  }

  /** How many tokens the user has got that are not revoked. */
  public long issuedTo(String user) {
    return grants.values().stream().filter(grant -> grant.user.equals(user)).count();
  }

  public int refusals() {
    return refusals.get();
  }

  Optional<String> userOf(@Nullable String authorization) {
    return Optional.ofNullable(authorization)
        .filter(header -> header.startsWith("Bearer "))
        .map(header -> grants.get(header.substring("Bearer ".length())))
        .filter(grant -> Instant.now().isBefore(grant.expiry))
        .map(Grant::user);
  }

  SimulatedResponse answer(Map<String, String> form) {
    String user = form.getOrDefault("client_id", "");
    if (down) {
      return refuse(500, "server_error");
    } else if (!"client_credentials".equals(form.get("grant_type"))) {
      return refuse(400, "unsupported_grant_type");
    } else if (!secretOf(user).equals(form.get("client_secret"))) {
      return refuse(401, "invalid_client");
    }
    Duration life = lifetime;
    return new SimulatedResponse(
        200,
        JsonUtil.mapper()
            .createObjectNode()
            .put("access_token", grant(user, Instant.now().plus(life)))
            .put("token_type", "Bearer")
            .put("expires_in", life.toSeconds()));
  }

  private String grant(String user, Instant expiry) {
    String token = UUID.randomUUID().toString();
    grants.put(token, new Grant(user, expiry));
    return token;
  }

  private SimulatedResponse refuse(int status, String error) {
    refusals.incrementAndGet();
    return new SimulatedResponse(status, JsonUtil.mapper().createObjectNode().put("error", error));
  }
}
