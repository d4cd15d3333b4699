package io.sinter.testing.simulated;

import io.sinter.testing.ReferenceCatalog;
import java.net.URI;
import java.util.Map;
import org.apache.iceberg.rest.RESTCatalog;

/** A catalog for Sinter to stand in front of, whether a real server or a simulated one. */
public interface TestCatalog extends AutoCloseable {
  /** Of its Iceberg REST API, with the base path. */
  URI uri();

  /** What an admin gives Sinter so that it is this user, apart from the URI. */
  Map<String, String> properties(String user);

  /** The same for Iceberg's Java client as an engine sets it up. */
  default Map<String, String> engineProperties(String user) {
    return properties(user);
  }

  boolean has(Quirk quirk);

  /** Whether a request with this {@code Authorization} header is the user's. */
  default boolean isFrom(String user, String authorization) {
    return authorization.equals("Bearer " + properties(user).get("token"));
  }

  /** A new client that goes round Sinter, and sees as much of the history as any can. */
  default RESTCatalog inspector() {
    return ReferenceCatalog.client(uri(), engineProperties("engine"));
  }

  @Override
  void close();
}
