package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.Setting;
import io.sinter.cli.server.Server;
import io.sinter.cli.terminal.Exit;
import io.sinter.cluster.store.Pause;
import io.sinter.cluster.store.Store;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.outside.Ports;
import io.sinter.testing.outside.TestStores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.rest.RESTCatalog;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A data folder that is given another store than the one that it was used with. */
@Tag("slow")
class StoreSwitchTest {
  private static final String ORPHANS = "orphans --table sales.events --delete-delay 0s --force";

  @TempDir Path folder;
  private ReferenceCatalog upstream;
  private Path held;

  @BeforeEach
  void createTable() throws IOException {
    upstream = ReferenceCatalog.start(folder);
    try (RESTCatalog client = upstream.client()) {
      held = CleanupTable.orphan(CleanupTable.create(client, "sales"), "evidence");
    }
  }

  @AfterEach
  void stop() {
    upstream.close();
  }

  @Test
  void nodeWithPausesStartsOnAnotherStoreOnlyOnceThatIsAccepted() throws IOException {
    String other = store("other");
    alone(own(), "pause --deletes --reason lawsuit").succeeded();

    assertThatThrownBy(() -> serve(other).close())
        .hasMessageContainingAll("1 pause", "sinter store copy", "sinter store accept");
    try (Store used = Store.open(other, null, "", Clock.systemUTC())) {
      used.pauses().pause(new Pause.Scope("elsewhere", List.of(), null, null, false), null);
    }
    assertThatThrownBy(() -> serve(other).close()).hasMessageContaining("sinter store copy");

    sinter("store accept --store " + other).succeeded();
    serve(other).close();
    assertThatThrownBy(() -> serve(own()).close()).hasMessageContaining("was replaced");
  }

  @Test
  void commandOnAnotherStoreDeletesNothingThatIsHeld() throws IOException {
    String other = store("other");
    alone(own(), "pause --deletes --reason lawsuit").succeeded();

    CommandResult refused = alone(other, ORPHANS);

    assertThat(held).exists();
    refused.refused(Exit.FAILED, "1 pause", "sinter store copy");
    sinter("store accept --store " + other).succeeded();
    alone(other, ORPHANS).succeeded();
    assertThat(held).doesNotExist();
  }

  @Test
  void lostSettingOrAnotherEmptyDatabaseLiftsNoPause() throws IOException {
    String shared = store("shared");
    String empty = store("empty");
    alone(shared, "pause --deletes").succeeded();

    CommandResult withNoSetting = sinter(ORPHANS + " --catalog-uri " + upstream.uri());

    assertThat(held).exists();
    withNoSetting.refused(Exit.FAILED, "last used with", "SINTER_STORE");
    for (String wrong : List.of(own(), empty)) {
      assertThatThrownBy(() -> serve(wrong).close()).hasMessageContaining("last used with");
      alone(wrong, "orphans --table sales.events").refused(Exit.FAILED, "last used with");
    }
    serve(shared).close();

    sinter("store accept").succeeded();
    serve(own()).close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          1 commit record    | receipts VALUES ('run', 1, 'landed', 1, '{}')
          1 added catalog    | catalogs VALUES ('lake', '{}')
          1 waiting deletion | deletions VALUES ('lake', 'u', '/f', 1, 'run', 'waiting', 1, NULL)
          """)
  void storeOfTheFirstReleaseIsNotLeftBehindNorChanged(String content, String row)
      throws IOException {
    Files.createDirectories(data());
    Flyway released =
        Flyway.configure()
            .dataSource(own(), null, null)
            .locations("classpath:io/sinter/cluster/store")
            .target("6")
            .load();
    released.migrate();
    Jdbi.create(own()).useHandle(handle -> handle.execute("INSERT INTO " + row));
    String other = store("other");

    assertThatThrownBy(() -> serve(other).close()).hasMessageContaining("holds " + content + ",");
    assertThat(released.info().current().getVersion().getVersion()).isEqualTo("6");
  }

  @Test
  void storeWithNothingToLoseMayBeLeft() throws IOException {
    serve(own()).close();

    try (Server server = serve(store("other"))) {
      assertThat(server.node().cluster().isLeader()).isTrue();
    }
  }

  @Test
  void questionOrFailedStartTiesTheFolderToNoStore() throws IOException {
    String mistyped = store("mistyped");
    alone(mistyped, "orphans --table sales.events").succeeded();
    sinter(
            "serve --port 0 --admin-port 0 --upstream %s/nope --store %s"
                .formatted(upstream.uri(), mistyped))
        .refused(Exit.BAD_INPUT, "base path");

    alone(store("meant"), ORPHANS).succeeded();
  }

  @Test
  void ownStoreUnderAnotherSpellingIsNoSwitch() throws IOException {
    alone(own(), "pause --deletes").succeeded();
    Path link = Files.createSymbolicLink(folder.resolve("link"), data());

    assertThat(alone("jdbc:sqlite:" + link + "/sinter.db", ORPHANS).err())
        .contains("No file is deleted now");
    assertThat(alone(own(), ORPHANS).err()).contains("No file is deleted now");
  }

  @Test
  void pauseThatIsSetLaterInTheFoldersStoreIsNotMissed() throws IOException {
    String other = store("other");
    try (Server server = serve(own())) {
      alone(other, "manifests --table sales.events --force").succeeded();
      sinter("pause --deletes").succeeded();

      alone(other, ORPHANS).refused(Exit.FAILED, "1 pause");
      sinter("store accept --store " + other).refused(Exit.FAILED, "is in use");
    }
    assertThat(held).exists();
  }

  @Test
  void copyRefusesWhatItCannotDo() {
    String to = "store copy --to jdbc:postgresql://127.0.0.1:" + Ports.free() + "/never";
    sinter(to).refused(Exit.BAD_INPUT, "There is no store", "--from");
    try (Server server = serve(own())) {
      sinter(to).refused(Exit.FAILED, "is in use");
    }
    sinter("store copy --to jdbc:sqlite:other.db").refused(Exit.BAD_INPUT, "PostgreSQL");
  }

  private Path data() {
    return folder.resolve("data");
  }

  private String own() {
    return Store.urlIn(data());
  }

  private String store(String name) throws IOException {
    return TestStores.urlIn(Files.createDirectory(folder.resolve(name)));
  }

  private Server serve(String store) {
    Map<Setting, String> settings = new HashMap<>(ServerFixture.onFreePorts(data()));
    settings.put(Setting.UPSTREAM, upstream.uri().toString());
    settings.put(Setting.STORE, store);
    return Server.start(Configuration.of(settings, Map.of()), Clock.systemUTC());
  }

  private CommandResult alone(String store, String line) {
    return sinter(line + " --catalog-uri " + upstream.uri() + " --store " + store);
  }

  private CommandResult sinter(String line) {
    List<String> args = new ArrayList<>(List.of(line.split(" ")));
    args.addAll(List.of("--data-dir", data().toString()));
    return CommandResult.of(Map.of(), args.toArray(String[]::new));
  }
}
