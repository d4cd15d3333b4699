package io.sinter.cli.catalogs;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.outside.SeaweedFs;
import io.sinter.testing.simulated.TestCatalog;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SeaweedFsContractIT extends CatalogContract {
  @Override
  Map<String, TestCatalog> startCatalogs(Path folder) throws IOException {
    return Map.of("seaweedfs", new SeaweedFs(folder.resolve("seaweedfs"), USERS));
  }

  @Test
  void doctorFindsAFolderThatTheBucketAllows() {
    assertThat(String.join("\n", doctorsChecks()))
        .contains(
            "storage-access ok The catalog grants no access", "storage-write ok", "/data/_sinter/");
  }
}
