package io.sinter.proxy.catalog;

import static io.sinter.proxy.catalog.Bodies.COMMIT;
import static io.sinter.proxy.catalog.Bodies.assertError;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each catalog's handler answers with a status of its own, and the upstream with 200. */
class WarehousesTest extends PortFixture {
  @ParameterizedTest
  @CsvSource({
    "'', sales, Polaris-Realm: east, 201",
    "'', sales, Accept: */*, 201",
    "'', sales, polaris-realm: west, 202",
    "'', sales, Polaris-Realm: north, 200",
    "'', stock, Polaris-Realm: east, 203",
    "'', stock, Accept: */*, 203",
    "'', stock, Polaris-Realm: west, 200",
    "/catalogs/west, sales, Accept: */*, 202",
    "/catalogs/west, sales, Polaris-Realm: east, 201",
    "/catalogs/elsewhere, sales, Polaris-Realm: west, 200",
    "/catalogs/asleep, sales, Polaris-Realm: east, 206"
  })
  void commitGoesToTheCatalogOfItsWarehouse(String path, String prefix, String header, int status) {
    mount("default", "/api", 201, "sales", "east");
    mount("west", "/api", 202, "sales", "west");
    mount("stock", "/api", 203, "stock", "east");
    mount("elsewhere", "/other", 205, "sales", "east");
    proxy.port.mount("asleep", upstream.uri("/api"), null, event -> {}, commit -> Reply.empty(206));

    assertThat(
            proxy.post(path + "/v1/" + prefix + "/namespaces/a/tables/b", COMMIT, header).status())
        .isEqualTo(status);
  }

  @Test
  void catalogThatIsAboutToBeMountedIsNotMissing() {
    proxy.port.expectMounts(List.of("late"));
    assertError(proxy.get("/catalogs/late/v1/config"), 503, "still starting");

    mount("late", "/api", 200, "", "");
    assertThat(proxy.get("/catalogs/late/v1/config").status()).isEqualTo(200);

    proxy.port.unmount("late");
    assertError(proxy.get("/catalogs/late/v1/config"), 404, "late");
  }

  private void mount(String name, String basePath, int status, String prefix, String realm) {
    proxy.port.mount(
        name, upstream.uri(basePath), null, event -> {}, commit -> Reply.empty(status));
    proxy.port.setMaintainedWarehouse(
        name, Map.of("prefix", prefix, "header.Polaris-Realm", realm));
  }
}
