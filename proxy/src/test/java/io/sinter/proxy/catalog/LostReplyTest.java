package io.sinter.proxy.catalog;

import static com.github.tomakehurst.wiremock.client.WireMock.aResponse;
import static com.github.tomakehurst.wiremock.client.WireMock.anyUrl;
import static com.github.tomakehurst.wiremock.client.WireMock.get;
import static com.github.tomakehurst.wiremock.client.WireMock.post;
import static com.github.tomakehurst.wiremock.client.WireMock.postRequestedFor;
import static com.github.tomakehurst.wiremock.client.WireMock.status;
import static com.github.tomakehurst.wiremock.client.WireMock.urlEqualTo;
import static io.sinter.proxy.catalog.Bodies.ORDERS;
import static io.sinter.proxy.catalog.Bodies.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.tomakehurst.wiremock.WireMockServer;
import com.github.tomakehurst.wiremock.client.ResponseDefinitionBuilder;
import com.github.tomakehurst.wiremock.core.WireMockConfiguration;
import com.github.tomakehurst.wiremock.http.Fault;
import io.sinter.testing.ReferenceCatalog;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Iceberg's own client, when the catalog stores its commit and the reply goes wrong. */
class LostReplyTest {
  static Stream<ResponseDefinitionBuilder> replies() {
    return Stream.of(
        aResponse().withFault(Fault.CONNECTION_RESET_BY_PEER), status(502), status(503));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("replies")
  void storedCommitIsSentOnceAndKeepsItsFiles(ResponseDefinitionBuilder reply, @TempDir Path folder)
      throws IOException {
    try (ReferenceCatalog reference = ReferenceCatalog.start(folder);
        ProxiedCatalog store = new ProxiedCatalog(reference.uri())) {
      WireMockServer gateway =
          new WireMockServer(
              WireMockConfiguration.options().bindAddress("127.0.0.1").dynamicPort());
      gateway.start();
      try (ProxiedCatalog proxy =
              new ProxiedCatalog(URI.create("http://127.0.0.1:" + gateway.port()));
          RESTCatalog direct = reference.client()) {
        direct.createNamespace(ORDERS.namespace());
        direct.createTable(
            ORDERS, new Schema(Types.NestedField.required(1, "id", Types.LongType.get())));
        gateway.stubFor(
            get(anyUrl()).willReturn(aResponse().proxiedFrom(reference.uri().toString())));
        gateway.stubFor(post(TABLE).willReturn(reply));
        // WireMock tells its listeners of a request before it replies.
        gateway.addMockServiceRequestListener(
            (request, response) -> {
              if (request.getMethod().getName().equals("POST")) {
                store.post(
                    request.getUrl(), request.getBodyAsString(), "Content-Type: application/json");
              }
            });

        try (RESTCatalog client = ReferenceCatalog.client(proxy.uri(), Map.of())) {
          DataFile file =
              DataFiles.builder(PartitionSpec.unpartitioned())
                  .withPath(folder + "/a.parquet")
                  .withFileSizeInBytes(1)
                  .withRecordCount(1)
                  .build();
          // Told that the outcome is unknown, the client looks for its snapshot and finds it.
          client.loadTable(ORDERS).newAppend().appendFile(file).commit();
        }

        gateway.verify(1, postRequestedFor(urlEqualTo(TABLE)));
        assertThat(proxy.count("commits.unknown")).isOne();
        Table table = direct.loadTable(ORDERS);
        assertThat(table.currentSnapshot().allManifests(table.io()))
            .singleElement()
            .matches(manifest -> Files.exists(Path.of(manifest.path())));
        assertThat(proxy.allEvents()).containsExactly(new CatalogEvent.Changed(ORDERS));
      } finally {
        gateway.stop();
      }
    }
  }
}
