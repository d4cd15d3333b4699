package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.execute.StandaloneRunner;
import io.sinter.cluster.store.Run;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.repair.FileVerification;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.Azurite;
import io.sinter.testing.outside.SasVendingCatalog;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The jobs on Azurite. The catalog, the writer and the reader use none of Sinter's storage code.
 */
class AzureIT extends NodeFixture {
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.required(2, "city", Types.StringType.get()),
          Types.NestedField.required(3, "day", Types.DateType.get()));

  /** Its folder has "%" and "+" in its name. */
  private static final String CITY = "São Paulo/Sé";

  private static final int BLOCK = 16 << 10;
  private static final byte[] STRAY = {1, 2, 3};
  private static final String[] DIRECTORY = {"x-ms-meta-hdi_isfolder", "true"};

  private static Azurite azurite;

  private final LocalDate today = LocalDate.ofInstant(clock.instant(), ZoneOffset.UTC);
  private volatile Supplier<String> tokens = azurite::token;
  private SasVendingCatalog vending;

  enum Access {
    KEY,
    VENDED
  }

  @BeforeAll
  static void startStorage(@TempDir Path home) {
    azurite = new Azurite(home);
  }

  @BeforeEach
  void moveTheCatalogToAzure() throws IOException {
    client.close();
    upstream.close();
    upstream =
        ReferenceCatalog.start(Files.createDirectory(folder.resolve("azure")), azurite.direct());
    vending = new SasVendingCatalog(upstream.uri(), () -> tokens.get());
    client = ReferenceCatalog.client(upstream.uri(), azurite.direct());
    client.createNamespace(name("orders").identifier().namespace());
  }

  @AfterEach
  void stopVending() {
    vending.close();
  }

  @AfterAll
  static void stopStorage() {
    azurite.close();
  }

  @ParameterizedTest
  @CsvSource({"abfss, VENDED, 2", "wasbs, KEY, 3", "abfs, KEY, 2", "wasb, VENDED, 3"})
  void everyJobKeepsTheRowsAndCleanupLeavesOnlyWhatIsNeeded(
      String scheme, Access access, int version) {
    Table table = table(scheme, access, version);
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(2L, CITY, today), writer.row(3L, CITY, today.minusDays(99)));
    succeed(RunType.MANIFESTS);
    succeed(RunType.LITE);
    table.refresh();
    writer.delete(row -> row.id() == 0);
    writer.append(writer.row(4L, CITY, today));
    succeed(RunType.MEDIUM);
    succeed(RunType.RETENTION);
    table.refresh();
    writer.deleteKeys(List.of(writer.row(1L, CITY, today)), "id", "city");
    succeed(RunType.FULL);
    String directory = table.location() + "/data/city=Empty";
    azurite.io().put(directory, new byte[0], DIRECTORY);
    azurite.io().put(table.location() + "/data/city=S%C3%A3o/orphan #1?.parquet", STRAY);
    azurite.io().put(table.location() + "_2/data/neighbour.parquet", STRAY);

    succeed(RunType.EXPIRE);
    assertThat(succeed(RunType.ORPHANS).result().counts()).containsEntry("deleted-files", 1L);

    assertThat(Rows.ids(table)).containsExactly(2L, 4L);
    assertThat(TableFiles.data(table)).hasSize(1);
    assertThat(TableFiles.deletes(table)).isEmpty();
    assertThat(table.snapshots()).hasSize(1);
    Set<String> needed = TableFiles.reachable(table);
    assertThat(azurite.io().list(table.location()))
        .containsAll(needed)
        .filteredOn(file -> !needed.contains(file) && !file.matches(".*\\.(metadata.json|rowmap)"))
        .containsExactly(directory);
    assertThat(azurite.io().list(table.location() + "_2")).hasSize(1);
    assertThat(problems()).isEmpty();
  }

  @Test
  void uploadAndDownloadOutlastTheirTokens() throws IOException {
    String file = table("abfss", Access.VENDED, 2).location() + "/data/large";
    byte[] content = new byte[5 * BLOCK + 1];
    new Random(1).nextBytes(content);

    try (OutputStream out = storage().newOutputFile(file).create()) {
      out.write(content, 0, 2 * BLOCK + 1);
      azurite.revokeTokens();
      out.write(content, 2 * BLOCK + 1, 3 * BLOCK);
    }
    assertThat(azurite.io().get(file)).isEqualTo(content);

    try (SeekableInputStream in = storage().newInputFile(file).newStream()) {
      assertThat(in.read()).isEqualTo(content[0] & 0xff);
      azurite.revokeTokens();
      assertThat(in.readAllBytes()).isEqualTo(Arrays.copyOfRange(content, 1, content.length));
      byte[] range = new byte[2 * BLOCK + 7];
      ((RangeReadable) in).readFully(5, range);
      assertThat(range).isEqualTo(Arrays.copyOfRange(content, 5, 5 + range.length));
      assertThatThrownBy(() -> ((RangeReadable) in).readFully(4 * BLOCK, range))
          .hasMessageContaining("ends before");
    }
    assertThatThrownBy(() -> storage().newOutputFile(file).create())
        .isInstanceOf(AlreadyExistsException.class);
  }

  @Test
  void uploadThatLostABlockLeavesNoFile() throws IOException {
    String folder = table("abfss", Access.VENDED, 2).location() + "/torn";
    OutputStream out = storage().newOutputFile(folder + "/file").create();
    out.write(new byte[2 * BLOCK]);
    tokens = () -> azurite.tokenFor("r");
    azurite.revokeTokens();

    assertThatThrownBy(() -> out.write(1)).hasMessageContaining("Storage denies PutBlock");
    assertThatThrownBy(out::close).hasMessageContaining("a block was not stored");

    assertThat(azurite.io().list(folder)).isEmpty();
  }

  @Test
  void deniedFileIsNotTakenForAMissingOne() {
    Table table = table("abfss", Access.VENDED, 2);
    String data = TableFiles.data(table).get(0).location();
    List<String> before = azurite.io().list(table.location());
    tokens = () -> azurite.tokenFor("wdl");

    for (RunType type : List.of(RunType.FULL, RunType.EXPIRE, RunType.ORPHANS)) {
      assertThat(run(type).reason()).contains("Storage denies").doesNotContain("sig=");
    }
    assertThatThrownBy(() -> storage().newInputFile(data).exists())
        .hasMessageContainingAll("Storage denies", data);
    assertThat(problems()).isNotEmpty().allMatch(text -> text.startsWith("cannot be read"));
    assertThat(azurite.io().list(table.location())).isEqualTo(before);

    tokens = azurite::token;
    azurite.io().deleteFile(data);
    assertThat(problems()).containsExactly("is missing");
  }

  @Test
  void deniedDeleteStaysInTheQueue() {
    Table table = table("abfss", Access.VENDED, 2);
    List<String> before = azurite.io().list(table.location());
    tokens = () -> azurite.tokenFor("rwl");

    assertThat(run(RunType.EXPIRE).reason()).contains("Storage denies DeleteBlob");

    assertThat(azurite.io().list(table.location())).containsAll(before);
    assertThat(store.deletions().backlog().files()).isOne();
  }

  @Test
  void directoryIsNoFileAndAnEmptyFileIsOne() throws IOException {
    String folder = table("abfss", Access.KEY, 2).location() + "/mixed";
    azurite.io().put(folder + "/directory", new byte[0], DIRECTORY);
    FileIO io = storage();
    io.newOutputFile(folder + "/empty").create().close();

    assertThat(((SupportsPrefixOperations) io).listPrefix(folder + "/"))
        .extracting(FileInfo::location)
        .containsExactly(folder + "/empty");
    assertThat(io.newInputFile(folder + "/empty").newStream().read()).isEqualTo(-1);
    assertThat(io.newInputFile(folder + "/directory").exists()).isFalse();
    assertThatThrownBy(() -> io.newInputFile(folder + "/directory", 1).newStream().read())
        .isInstanceOf(NotFoundException.class);
    assertThatThrownBy(() -> io.deleteFile(folder + "/directory"))
        .hasMessageContaining("it is a directory");
    io.deleteFile(folder + "/missing");
    assertThat(azurite.io().list(folder)).hasSize(2);
  }

  @Test
  void archivedFileIsSaidToBeArchived() {
    String data = TableFiles.data(table("abfss", Access.KEY, 2)).get(0).location();
    azurite.io().archive(data);

    assertThat(run(RunType.FULL).reason()).contains(data, "it is archived");
  }

  /** It has the ids 0 and 1, from a commit each. */
  private Table table(String scheme, Access access, int version) {
    String host = azurite.uri().getAuthority();
    Map<String, String> properties = new HashMap<>();
    properties.put("adls.connection-string." + host, azurite.uri().toString());
    if (access == Access.KEY) {
      properties.put("adls.auth.shared-key.account.name", Azurite.ACCOUNT);
      properties.put("adls.auth.shared-key.account.key", Azurite.KEY);
    } else {
      properties.put("adls.read.block-size-bytes", String.valueOf(BLOCK));
      properties.put("adls.write.block-size-bytes", String.valueOf(BLOCK));
    }
    catalogs.put(
        new CatalogSettings(
            CATALOG,
            access == Access.KEY ? upstream.uri() : vending.uri(),
            properties,
            new PolicyLayer("the catalog", Map.of())),
        connected -> {});
    Table table =
        client
            .buildTable(name("orders").identifier(), SCHEMA)
            .withLocation(
                "%s://%s@%s/%s".formatted(scheme, Azurite.CONTAINER, host, UUID.randomUUID()))
            .withPartitionSpec(PartitionSpec.builderFor(SCHEMA).identity("city").build())
            .withProperties(
                Map.of(
                    "format-version", String.valueOf(version),
                    "sinter.delete-delay", "0s",
                    "sinter.expire.older-than", "0s",
                    "sinter.orphans.older-than", "1h",
                    "sinter.retention.column", "day",
                    "sinter.retention.keep", "30d"))
            .create();
    TableWriter writer = new TableWriter(table);
    writer.append(writer.row(0L, CITY, today));
    writer.append(writer.row(1L, CITY, today));
    return table;
  }

  private FileIO storage() {
    return catalogs.load(name("orders")).io();
  }

  private List<String> problems() {
    return FileVerification.verify(catalogs.load(name("orders"))).problems().stream()
        .map(FileVerification.Problem::problem)
        .toList();
  }

  private Run succeed(RunType type) {
    Run run = run(type);
    assertThat(run.status()).as("%s: %s", type, run.reason()).isEqualTo(Run.Status.SUCCESS);
    return run;
  }

  private Run run(RunType type) {
    clock.advance(Duration.ofSeconds(1));
    return new StandaloneRunner(catalogs, store, jobs, clock)
        .run(name("orders"), type, Run.Trigger.MANUAL, Map.of(), line -> {});
  }
}
