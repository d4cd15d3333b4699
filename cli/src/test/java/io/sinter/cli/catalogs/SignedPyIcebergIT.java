package io.sinter.cli.catalogs;

import static io.sinter.cli.catalogs.MultiCatalogServer.SINTER;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.outside.ChildProcess;
import io.sinter.testing.outside.Python;
import io.sinter.testing.simulated.Dialect;
import java.io.IOException;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** PyIceberg with SigV4, which signs with botocore and covers other headers than Java does. */
class SignedPyIcebergIT extends SignedClientsFixture {
  @ParameterizedTest
  @EnumSource(names = {"GLUE", "S3_TABLES"})
  void staleAppendIsRebasedUnderTheClientsKey(Dialect dialect) throws IOException {
    TableIdentifier name = create(dialect, "orders");
    Map<String, String> own = catalogs.get(dialect).engineProperties(WRITER);

    try (ChildProcess python =
        Python.start(
            folder,
            "sigv4_client.py",
            lake.uri(dialect.label()),
            name,
            "warehouse=" + own.get("warehouse"),
            "rest.sigv4-enabled=true",
            "rest.signing-name=" + own.get("rest.signing-name"),
            "rest.signing-region=" + own.get("rest.signing-region"),
            "client.access-key-id=" + own.get("rest.access-key-id"),
            "client.secret-access-key=" + own.get("rest.secret-access-key"))) {
      python.awaitOutput(Pattern.compile("loaded"));
      lake.run(dialect.label(), name, "full", "success");
      python.writeLine("compacted");

      assertThat(python.awaitSuccess())
          .contains("its signature does not match", "['sales.orders']", "[0, 1, 2, 3, 4]");
    }
    assertThat(counter(dialect, name, "commits-rebased")).isOne();
    assertThat(committers(dialect, name)).endsWith(SINTER, WRITER);
  }
}
