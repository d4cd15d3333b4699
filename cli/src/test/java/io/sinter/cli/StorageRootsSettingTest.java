package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.SettingSources;
import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.store.CatalogStore.Registration;
import io.sinter.engine.internal.storage.Json;
import io.sinter.testing.ReferenceCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways in which a catalog gets its {@code storage-roots}. */
class StorageRootsSettingTest extends ServerFixture {
  @Test
  void addedCatalogKeepsItsRootsInTheStore(@TempDir Path other) {
    try (ReferenceCatalog lake = ReferenceCatalog.start(other)) {
      String uri = lake.uri().toString();
      sinter("catalog", "add", "lake", "--uri", uri, "--storage-roots", "s3://a/b, /data/my lake")
          .succeeded();
      assertThat(sinter("catalog", "list").out()).contains("lake: storage root /data/my lake");
      Registration stored = server.node().store().catalogs().all().get(0);
      sinter("catalog", "remove", "lake").succeeded();

      // As another node would find it.
      server.node().store().catalogs().save(stored, false);
      server.catalogs().syncFromStore();

      assertThat(server.node().catalogs().settings("lake").storageRoots())
          .containsExactly("s3://a/b", "/data/my lake");
      assertThat(server.node().catalogs().settings("default").storageRoots()).isEmpty();
      sinter("catalog", "remove", "lake").succeeded();
    }
  }

  @Test
  void registrationOfAnEarlierReleaseHasNone() {
    String row =
        "{\"name\":\"a\",\"uri\":\"http://127.0.0.1\",\"policy\":{},\"sealed-properties\":\"\"}";

    Registration stored = Json.read(row, Registration.class);

    assertThat(stored.storageRoots()).isEmpty();
    assertThat(stored.fixedPolicy()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      data/lake              | not absolute
      ~/lake                 | not absolute
      s3:/bucket             | not absolute
      s3://                  | not absolute
      s3://bucket/a/../b     | ".."
      /data/%2E%2E           | ".."
      s3://bucket/*          | wildcard
      s3://a/b s3://c/d      | several
      s3://me:hunter2@bucket | holds a password
      ' '                    | blank
      """)
  void unusableRootIsRefusedWhereverItIsGiven(String root, String cause) {
    CommandResult added =
        sinter("catalog", "add", "x", "--uri", upstream.uri().toString(), "--storage-roots", root);

    added.refused(Exit.BAD_INPUT, "storage", cause);
    assertThat(added.err()).doesNotContain("hunter2");
    assertThatThrownBy(() -> read("catalogs: {default: {storage-roots: ['" + root + "']}}", ""))
        .hasMessageContainingAll("line 1", cause);
  }

  @Test
  void variableBeatsTheEntryOfTheDefaultCatalog() throws IOException {
    String file = "catalogs: {default: {storage_roots: [file:/a, 'abfss://c@h/x,y', hdfs:///b]}}";

    assertThat(read(file, "").get(0).storageRoots())
        .containsExactly("file:/a", "abfss://c@h/x,y", "hdfs:///b");
    assertThat(read(file, "s3://x, /y").get(0).storageRoots()).containsExactly("s3://x", "/y");
  }

  @Test
  void rootsThatWouldLeaveOtherCatalogsUnlimitedAreRefused() {
    assertThatThrownBy(() -> read("catalogs: {lake: {uri: 'http://127.0.0.1'}}", "/data"))
        .hasMessageContainingAll("storage-roots", "for each one");
  }

  private List<CatalogSettings> read(String yaml, String variable) throws IOException {
    Path file = Files.writeString(folder.resolve("sinter.yaml"), yaml);
    SettingSources sources =
        new SettingSources(Map.of(), Map.of("SINTER_STORAGE_ROOTS", variable), file);
    return Configuration.read(sources, Map.of(), Map.of()).catalogs();
  }
}
