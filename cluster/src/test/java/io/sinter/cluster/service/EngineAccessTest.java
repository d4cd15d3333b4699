package io.sinter.cluster.service;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.registry.CatalogRegistry;
import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EngineAccessTest {
  @ParameterizedTest
  @CsvSource({
    ", http://127.0.0.1:8181, true, sinter.internal, http://sinter.internal:8181/catalogs/lake",
    ", https://127.0.0.1:8181, true, [fd00::1], https://[fd00::1]:8181/catalogs/lake",
    ", http://127.0.0.1:8181, true, it's, http://127.0.0.1:8181/catalogs/lake",
    ", http://10.0.0.7:8181, false, localhost, http://10.0.0.7:8181/catalogs/lake",
    "https://example.com/a/, http://127.0.0.1:8181, true, localhost, https://example.com/a/catalogs/lake",
    "https://example.com, , false, localhost, https://example.com/catalogs/lake",
    ", , false, localhost, "
  })
  void uriIsThePublicOneOrElseOneThatTheCallerCanReach(
      URI publicUrl, URI port, boolean atAdminHost, String host, String expected) {
    CatalogRegistry.Entry lake =
        new CatalogRegistry.Entry(
            CatalogSettings.of("lake", URI.create("http://127.0.0.1:1")), true);

    assertThat(new EngineAccess(publicUrl, port, atAdminHost, false).setup(lake, host).uri())
        .isEqualTo(expected);
  }
}
