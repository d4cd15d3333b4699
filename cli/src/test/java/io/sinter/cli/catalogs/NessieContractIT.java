package io.sinter.cli.catalogs;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cli.StaleCommits;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.outside.Nessie;
import io.sinter.testing.simulated.TestCatalog;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class NessieContractIT extends CatalogContract {
  @Override
  Map<String, TestCatalog> startCatalogs(Path folder) {
    return Map.of("nessie", new Nessie(folder.resolve("nessie")));
  }

  /** Nessie makes the schema that a new snapshot names the current one. */
  @Test
  void columnAddedWhileSinterCommitsStays() {
    Upstream nessie = upstreams().get(0);
    TableIdentifier name = name(nessie.catalog(), "widened");
    Table table = create(nessie, name);
    Table rival = nessie.inspector().loadTable(name);
    CompletableFuture<String> added =
        nessie
            .wire()
            .beforeNextCommit(
                () -> rival.updateSchema().addColumn("added", Types.LongType.get()).commit());

    run(nessie, name, "full");

    assertThat(added).isCompleted();
    table.refresh();
    assertThat(table.schema().findField("added")).isNotNull();
  }

  @Test
  void commitThatIsSentAgainIsFoundBehindSintersSnapshot() {
    Upstream nessie = upstreams().get(0);
    TableIdentifier name = name(nessie.catalog(), "repeated");
    Table table = create(nessie, name);
    Runnable append = StaleCommits.append(table, 4);
    append.run();
    run(nessie, name, "full");

    append.run();

    assertThat(Rows.ids(table)).isEqualTo(SmallFileTables.ids(5));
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
