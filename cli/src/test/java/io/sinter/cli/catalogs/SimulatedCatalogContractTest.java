package io.sinter.cli.catalogs;

import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.simulated.Dialect;
import io.sinter.testing.simulated.Quirk;
import io.sinter.testing.simulated.SimulatedCatalog;
import io.sinter.testing.simulated.TestCatalog;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Tag;

/** The contract, for the reference catalog as it is and in each dialect. */
@Tag("slow")
class SimulatedCatalogContractTest extends CatalogContract {
  private record Reference(ReferenceCatalog server) implements TestCatalog {
    @Override
    public URI uri() {
      return server.uri();
    }

    @Override
    public Map<String, String> properties(String user) {
      return new HashMap<>(Map.of("token", "token-of-" + user));
    }

    @Override
    public boolean has(Quirk quirk) {
      return quirk == Quirk.OPEN;
    }

    @Override
    public void close() {
      server.close();
    }
  }

  @Override
  Map<String, TestCatalog> startCatalogs(Path folder) throws Exception {
    Map<String, TestCatalog> catalogs = new HashMap<>();
    Path home = Files.createDirectories(folder.resolve("reference"));
    catalogs.put("reference", new Reference(ReferenceCatalog.start(home)));
    for (Dialect dialect : Dialect.values()) {
      SimulatedCatalog catalog =
          new SimulatedCatalog(dialect, folder.resolve(dialect.label()), null);
      // Polaris without STS, and Gravitino without a credential provider.
      if (dialect.has(Quirk.REFUSES_SIGNING)) {
        catalog.add(Quirk.REFUSES_VENDING);
      }
      catalogs.put(dialect.label(), catalog);
    }
    return catalogs;
  }
}
