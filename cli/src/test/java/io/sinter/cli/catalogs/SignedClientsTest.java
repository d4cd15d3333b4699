package io.sinter.cli.catalogs;

import static io.sinter.cli.catalogs.MultiCatalogServer.SINTER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sinter.cli.StaleCommits;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableWriter;
import io.sinter.testing.simulated.Dialect;
import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Iceberg's Java client with SigV4. The catalog verifies each signature with code of its own. */
@Tag("slow")
class SignedClientsTest extends SignedClientsFixture {
  @ParameterizedTest
  @EnumSource(names = {"GLUE", "S3_TABLES"})
  void staleAppendIsRebasedUnderTheClientsKey(Dialect dialect) throws IOException {
    TableIdentifier name = create(dialect, "appended");
    try (RESTCatalog client = client(dialect, WRITER)) {
      Table table = client.loadTable(name);
      Runnable append = StaleCommits.append(table, 4);
      lake.run(dialect.label(), name, "full", "success");

      append.run();

      assertThat(Rows.ids(table)).isEqualTo(SmallFileTables.ids(5));
      assertThat(client.listTables(name.namespace())).contains(name);
    }
    assertThat(counter(dialect, name, "commits-rebased")).isOne();
    assertThat(committers(dialect, name)).endsWith(SINTER, WRITER);
  }

  @ParameterizedTest
  @EnumSource(names = {"GLUE", "S3_TABLES"})
  void rewritePiggybacksOnARowLevelWriter(Dialect dialect) throws IOException {
    TableIdentifier name = create(dialect, "updated");
    try (RESTCatalog client = client(dialect, WRITER)) {
      Table table = client.loadTable(name);
      TableWriter writer = new TableWriter(table);
      writer.delete(row -> row.id() == 0);
      RowDelta next = writer.stageUpdate(row -> row.id() == 1, row -> row.setField("id", 11L));
      String path = MultiCatalogServer.path(dialect.label(), name);
      String run =
          lake.admin.post(path + "/runs", Map.of("type", "full")).expect(202).path("id").asText();
      await()
          .until(
              () ->
                  lake.admin
                      .get("/api/v1/runs/" + run + "/log")
                      .toString()
                      .contains("row-level writer"));

      next.commit();

      assertThat(table.currentSnapshot().operation()).isEqualTo("replace");
      assertThat(Rows.ids(table)).containsExactly(2L, 3L, 11L);
      // Its next pass, over the carried deletes, would wait for this writer to go quiet.
      lake.admin.send("POST", "/api/v1/runs/" + run + "/cancel", "");
      assertThat(lake.admin.ended(run).at("/added/data-files").asInt()).isOne();
    }
    assertThat(counter(dialect, name, "rides")).isOne();
    assertThat(counter(dialect, name, "commits-unchecked")).isZero();
  }

  @Test
  void clientHasOnlyItsOwnRights() throws IOException {
    TableIdentifier name = create(Dialect.GLUE, "read_only");
    catalogs.get(Dialect.GLUE).makeReadOnly(READER, 403);
    try (RESTCatalog client = client(Dialect.GLUE, READER)) {
      Table table = client.loadTable(name);

      assertThatThrownBy(StaleCommits.append(table, 4)::run)
          .isInstanceOf(ForbiddenException.class)
          .hasMessageContaining("read-only");
      assertThat(Rows.ids(table)).isEqualTo(SmallFileTables.ids(4));
    }
    // The catalog knows these keys, and Sinter has no client by them.
    for (String user : new String[] {"stranger", SINTER}) {
      assertThatThrownBy(() -> client(Dialect.GLUE, user)).hasMessageContaining("proxy.sigv4");
    }
  }

  @Test
  void keyThatIsRemovedStopsWorkingAtOnce() throws IOException {
    Dialect dialect = Dialect.S3_TABLES;
    try (RESTCatalog client = client(dialect, READER)) {
      client.listNamespaces();

      add(dialect, keysOf(dialect, WRITER)).expect(201);

      assertThatThrownBy(client::listNamespaces).hasMessageContaining("does not match");
    } finally {
      add(dialect, keysOf(dialect, WRITER, READER)).expect(201);
    }
  }

  @Test
  void keysAreCheckedAndNeverShown() {
    Dialect glue = Dialect.GLUE;
    add(glue, keysOf(glue, SINTER)).refused(400, "client-0.access-key-id is Sinter's own key");
    add(glue, keysOf(glue, WRITER, WRITER)).refused(400, "is the same as");
    add(glue, Map.of("proxy.sigv4.etl.access-key-id", "A"))
        .refused(400, "proxy.sigv4.etl.secret-access-key is missing");
    add(glue, Map.of("proxy.sigv4.etl.key", "A")).refused(400, "proxy.sigv4.NAME.access-key-id");

    assertThat(lake.admin.get("/api/v1/catalogs").toString())
        .contains("proxy.sigv4.client-0.secret-access-key")
        .doesNotContain(keysOf(glue, WRITER, READER).values());
  }
}
