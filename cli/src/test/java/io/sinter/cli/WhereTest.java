package io.sinter.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.terminal.Exit;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;

/** The {@code where} filter in the API and on the command line. */
class WhereTest extends ServerFixture {
  @Test
  void previewAndRunOfTheApiTakeOnlyTheSelectedFiles() {
    Table table = create("orders", 5);
    List<Long> ids = Rows.ids(table);
    String where = "id >= " + ids.get(ids.size() * 3 / 5);

    JsonNode preview =
        admin.get(path() + "/preview?type=full&where=" + URLEncoder.encode(where, UTF_8));
    JsonNode started =
        admin.post(path() + "/runs", Map.of("type", "full", "where", where)).expect(202);
    JsonNode run = admin.ended(started.path("id").asText());

    assertThat(preview.path("where").asText()).isEqualTo(where);
    assertThat(preview.at("/counts/files").asInt()).isEqualTo(2);
    assertThat(run.at("/settings/where").asText()).isEqualTo(where);
    assertThat(run.at("/removed/data-files").asInt()).isEqualTo(2);
    assertThat(Rows.ids(client.loadTable(name("orders")))).isEqualTo(ids);
  }

  @Test
  void commandWorksWithoutAServer() {
    Table table = create("orders", 5);
    List<Long> ids = Rows.ids(table);

    CommandResult.of(
            Map.of("SINTER_DATA_DIR", folder.resolve("alone").toString()),
            "compact",
            "--table",
            namespace + ".orders",
            "--type",
            "full",
            "--force",
            "--catalog-uri",
            upstream.uri().toString(),
            "--where",
            "id < " + ids.get(ids.size() * 3 / 5))
        .succeeded();

    table.refresh();
    assertThat(TableFiles.data(table)).hasSize(3);
    assertThat(Rows.ids(table)).isEqualTo(ids);
  }

  @Test
  void badFilterStartsNoRun() {
    create("orders", 2);
    String table = namespace + ".orders";

    sinter("compact", "--table", table, "--where", "idd = 1").refused(Exit.BAD_INPUT, "idd");
    sinter("compact", "--table", table, "--where", "idd = 1", "--force")
        .refused(Exit.BAD_INPUT, "idd");
    sinter("compact", "--table", table, "--where", "", "--force").refused(Exit.BAD_INPUT, "empty");
    sinter("policy", "set", "--table", table, "where=id = 1")
        .refused(Exit.BAD_INPUT, "for one run");
    assertThat(
            admin
                .post(path() + "/runs", Map.of("type", "retention", "where", "id = 1"))
                .expect(400)
                .toString())
        .contains("does not take where");

    assertThat(admin.get(path() + "/runs").path("runs")).isEmpty();
  }

  private String path() {
    return TestAdminClient.table(name("orders"));
  }
}
