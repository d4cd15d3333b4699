package io.sinter.proxy.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import org.junit.jupiter.api.Test;

class ConfigTest extends PortFixture {
  private static final String NESSIE =
      "{'overrides':{'uri':'http://nessie.example/iceberg/','nessie.iceberg-base-uri':'http://nessie.example/iceberg/'}}";

  @Test
  void onlyTheUriOverrideIsRemoved() {
    String rest =
        "'oauth2-server-uri':'http://id.example','s3.signer.uri':'http://catalog.example',"
            + "'client.refresh-credentials-endpoint':'http://catalog.example/c'},"
            + "'defaults':{'prefix':'p'},'endpoints':['GET /v1/x'],'unknown':[1]}";

    assertThat(
            configure(
                "/v1/config?warehouse=w", "{'overrides':{'uri':'http://catalog.example'," + rest))
        .isEqualTo(Bodies.json("{'overrides':{" + rest));
  }

  @Test
  void configThatNeedsNoChangeKeepsItsBytes() {
    String config = "{ \"defaults\": {},  \"overrides\": {} }";
    upstream.answers(200, config);

    assertThat(proxy.get("/v1/config").body()).hasToString(config);
  }

  @Test
  void nessieIsGivenTheAddressThatTheClientAskedFor() {
    JsonNode config = configure("/catalogs/default/dev/v1/config", NESSIE);

    assertLeadsTo(config, proxy.uri() + "/catalogs/default/");
  }

  @Test
  void nessieIsGivenThePublicUrl() {
    restartWith(ProxiedCatalog.withPublicUrl(URI.create("https://lake.example/x/")));

    assertLeadsTo(configure("/dev/v1/config", NESSIE), "https://lake.example/x/");
    assertThat(configure("/v1/config", NESSIE))
        .isEqualTo(
            Bodies.json("{'overrides':{'nessie.iceberg-base-uri':'https://lake.example/x/'}}"));
  }

  @Test
  void forwardedAddressIsUsedOnlyFromATrustedSender() {
    String[] forwarded = {
      "X-Forwarded-Host: lake.example", "X-Forwarded-Proto: https", "X-Forwarded-Port: 8443"
    };
    assertLeadsTo(configure("/dev/v1/config", NESSIE, forwarded), proxy.uri() + "/");

    restartTrusting("127.0.0.1");

    assertLeadsTo(configure("/dev/v1/config", NESSIE, forwarded), "https://lake.example:8443/");
  }

  private static void assertLeadsTo(JsonNode config, String url) {
    assertThat(config.path("overrides")).map(JsonNode::asText).containsExactly(url, url);
  }
}
