package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.sinter.cli.terminal.Exit;
import io.sinter.testing.outside.ChildProcess;
import io.sinter.testing.outside.Python;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PyIceberg writes a table that then comes to harm, and judges the repair. */
class RepairIT extends ServerFixture {
  private static final String SCRIPT = "repaired_table.py";

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void harmedTableIsFoundOutAndRepaired(boolean withServer) throws IOException {
    String table = namespace + ".events";
    List<String> files = python("write", table).lines().toList();
    Path missing = Path.of(files.get(0));
    Path zeroed = Path.of(files.get(1));
    Files.delete(missing);
    Files.write(zeroed, new byte[(int) Files.size(zeroed)]);

    assertThat(run(withServer, "verify").out())
        .contains(missing + " is missing (current snapshot")
        .doesNotContain(zeroed.toString());
    CommandResult deep = run(withServer, "verify", "--deep");
    assertThat(deep.exit()).isOne();
    assertThat(deep.out())
        .contains(zeroed + " is damaged", "has 10 rows, but the metadata records 4", "4 problems");
    CommandResult preview = run(withServer, "repair", "--drop-damaged").succeeded();
    assertThat(preview.out()).contains("row count of 2 files", "gives up 20 rows");
    String plan = preview.out().replaceFirst("(?s).*--plan (\\S+) --force.*", "$1");
    assertThat(run(withServer, "repair", "--undelete", "--plan", plan, "--force").exit())
        .isEqualTo(Exit.CONFLICT.code());

    int end = withServer ? repairBesideAWriter(table, plan) : 50;
    if (!withServer) {
      run(false, "repair", "--plan", plan, "--force").succeeded();
    }

    assertThat(python("read", table))
        .isEqualTo((end - 20) + " " + IntStream.range(20, end).boxed().toList());
    assertThat(run(withServer, "verify", "--deep").out())
        .contains("The current snapshot is intact");
    run(withServer, "expire", "--older-than", "0s", "--delete-delay", "0s", "--force").succeeded();
    assertThat(run(withServer, "verify", "--deep").succeeded().out()).contains("nothing wrong");
  }

  @Test
  void everyEncodingOfPyArrowAndDuckDbIsReadAsSound() throws IOException {
    Table table = create("imported", 1);
    AppendFiles append = table.newAppend();
    for (String file : Python.run(folder, "other_writers.py", "write", folder).lines().toList()) {
      append.appendFile(
          DataFiles.builder(table.spec())
              .withPath(file)
              .withFileSizeInBytes(Files.size(Path.of(file)))
              .withRecordCount(3000)
              .build());
    }
    append.commit();

    assertThat(sinter("verify", "--deep", "--table", namespace + ".imported").out())
        .contains("nothing wrong");
  }

  /** Gives the id after the writer's last. */
  private int repairBesideAWriter(String table, String plan) throws IOException {
    Path stop = folder.resolve("stop");
    // Only then are its commits protected from the first one on.
    client
        .loadTable(name("events"))
        .updateProperties()
        .set("sinter.enabled", "true")
        .set("sinter.lite.on-commit", "false")
        .commit();
    try (ChildProcess writer =
        Python.start(folder, SCRIPT, "append", server.catalogUri(), table, stop)) {
      awaitAnotherAppend();
      CommandResult unconfirmed = run(true, "repair", "--force");
      assertThat(unconfirmed.exit()).isOne();
      assertThat(unconfirmed.out()).contains("--plan");
      awaitAnotherAppend();
      assertThat(run(true, "repair", "--plan", plan, "--force").succeeded().out())
          .contains("20 rows");
      awaitAnotherAppend();
      Files.createFile(stop);
      return Integer.parseInt(writer.awaitSuccess().strip());
    }
  }

  private void awaitAnotherAppend() {
    long before = client.loadTable(name("events")).currentSnapshot().snapshotId();
    await().until(() -> client.loadTable(name("events")).currentSnapshot().snapshotId() != before);
  }

  private String python(String action, String table) {
    return Python.run(folder, SCRIPT, action, server.catalogUri(), table);
  }

  private CommandResult run(boolean withServer, String... words) {
    List<String> args = new ArrayList<>(List.of(words));
    args.addAll(List.of("--table", namespace + ".events"));
    if (!withServer) {
      args.addAll(
          List.of(
              "--catalog-uri",
              upstream.uri().toString(),
              "--data-dir",
              folder.resolve("alone").toString()));
    }
    return sinter(args.toArray(String[]::new));
  }
}
