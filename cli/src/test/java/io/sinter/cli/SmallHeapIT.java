package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.outside.PackagedSinter;
import io.sinter.testing.outside.Python;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** PyIceberg's files, whose dictionaries are larger than the server's whole heap. */
class SmallHeapIT {
  @TempDir Path folder;

  @Test
  void pageLargerThanTheHeapIsCompactedAndKeepsItsValues() throws IOException {
    TableIdentifier table = TableIdentifier.of("lab", "documents");
    try (ReferenceCatalog upstream = ReferenceCatalog.start(folder);
        RESTCatalog client = upstream.client();
        PackagedSinter.Serving sinter =
            PackagedSinter.shared()
                .serve(
                    folder,
                    Map.of("SINTER_JAVA_OPTS", "-Xmx256m -XX:G1HeapRegionSize=1m"),
                    "--upstream",
                    upstream.uri().toString())) {
      client.createNamespace(table.namespace());
      Python.run(folder, "shapes.py", "write", upstream.uri(), table, "small-huge-page");
      TestAdminClient admin = new TestAdminClient(sinter.adminUri(), PackagedSinter.TOKEN);

      JsonNode run = admin.ended(admin.start(table, "full"));

      assertThat(run.path("status").asText()).as("%s", run).isEqualTo("success");
      assertThat(run.path("input-bytes-by-path").has("spilled")).isTrue();
      Python.run(folder, "shapes.py", "check", upstream.uri(), table, "small-huge-page");
    }
  }
}
