package io.sinter.cli.catalogs;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.outside.Nessie;
import io.sinter.testing.simulated.TestCatalog;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NessieContractIT extends CatalogContract {
  @Override
  Map<String, TestCatalog> startCatalogs(Path folder) {
    return Map.of("nessie", new Nessie(folder.resolve("nessie")));
  }

  @Test
  void doctorFindsASignerThatCannotList() {
    assertThat(String.join("\n", doctorsChecks()))
        .contains(
            "storage-access ok The catalog signs",
            "storage-read ok",
            "storage-write warning Cannot list");
  }
}
