package io.sinter.testing.simulated;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What quirks make of the value of a request's {@code X-Iceberg-Access-Delegation}. */
record DelegationEffects(Set<Quirk> quirks, @Nullable String asked) {
  static final String HEADER = "X-Iceberg-Access-Delegation";
  static final String KEYS = "vended-credentials";
  private static final String SIGNING = "remote-signing";
  private static final Pattern TABLE = Pattern.compile("/v1/namespaces/[^/]+/tables/[^/]+");
  private static final Pattern TABLES = Pattern.compile("/v1/namespaces/[^/]+/tables");

  Optional<SimulatedResponse> refusal(String method, String route) {
    boolean posts = method.equals("POST");
    boolean commits = posts && TABLE.matcher(route).matches();
    boolean loads =
        posts
            ? TABLES.matcher(route).matches()
            : method.equals("GET") && TABLE.matcher(route).matches();
    boolean vends = !quirks.contains(Quirk.REFUSES_VENDING);
    if (quirks.contains(Quirk.STRICT_VENDING) && (loads || commits) && asksFor(KEYS) != vends) {
      return refuse(HEADER + (vends ? " must contain " : " must not contain ") + KEYS + ".");
    } else if (loads && !vends && asksFor(KEYS)) {
      return refuse("No credentials are available.");
    } else if (loads && quirks.contains(Quirk.REFUSES_SIGNING) && SIGNING.equals(asked)) {
      return refuse("Remote signing is not supported.");
    } else if (loads && quirks.contains(Quirk.FAILS_SIGNING) && SIGNING.equals(asked)) {
      return Optional.of(SimulatedResponse.error(500, "IllegalStateException", "No signer."));
    }
    return Optional.empty();
  }

  /** What it grants is only for a client to look at, since no S3 stands behind it. */
  void grant(JsonNode reply) {
    if (!(reply instanceof ObjectNode table)
        || !table.at("/metadata/location").asText().startsWith("s3:")) {
      return;
    }
    ObjectNode config = table.withObjectProperty("config");
    if (quirks.contains(Quirk.SIGNS)) {
      config.put("s3.remote-signing-enabled", String.valueOf(asked == null || asksFor(SIGNING)));
    }
    if (quirks.contains(Quirk.VENDS) && asksFor(KEYS)) {
      config.put("s3.access-key-id", "vended").put("s3.secret-access-key", "vended-secret");
    }
  }

  private boolean asksFor(String mechanism) {
    return asked != null && asked.contains(mechanism);
  }

  private static Optional<SimulatedResponse> refuse(String message) {
    return Optional.of(SimulatedResponse.error(400, "IllegalArgumentException", message));
  }
}
