package io.sinter.cli.catalogs;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.outside.UnityCatalog;
import io.sinter.testing.simulated.TestCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UnityContractIT extends CatalogContract {
  @Override
  Map<String, TestCatalog> startCatalogs(Path folder) throws IOException {
    return Map.of("unity", new UnityCatalog(folder.resolve("unity"), USERS));
  }

  @Test
  void doctorCanUseTheStorageOfAManagedTable() {
    assertThat(String.join("\n", doctorsChecks()))
        .contains("token ok", "storage-read ok", "storage-write ok");
  }
}
