package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.api.SavingsAccount;
import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.execute.EndedRunCleaner;
import io.sinter.cluster.execute.StandaloneRunner;
import io.sinter.cluster.execute.TableLocator;
import io.sinter.cluster.store.DeletionStore;
import io.sinter.cluster.store.Run;
import io.sinter.engine.api.ErasureReport;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.SmallFileTables;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.S3FaultProxy;
import io.sinter.testing.outside.S3FaultProxy.Fault;
import io.sinter.testing.outside.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.s3.model.BucketVersioningStatus;

/** Cleanup on MinIO, in buckets where a delete frees nothing or is not to be had. */
class S3DeletionIT extends NodeFixture {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));
  private static final Predicate<String> DELETES =
      line -> line.startsWith("DELETE") || line.matches("POST .*\\?delete.*");

  private static S3Server s3;
  private static S3FaultProxy front;

  @BeforeAll
  static void startStorage(@TempDir Path home) {
    s3 = new S3Server(home);
    front = new S3FaultProxy(s3.uri());
  }

  @BeforeEach
  void moveTheCatalogToS3() throws IOException {
    client.close();
    upstream.close();
    upstream = s3.catalog(Files.createDirectory(folder.resolve("on-s3")));
    client = ReferenceCatalog.client(upstream.uri(), s3.direct());
    client.createNamespace(name("orders").identifier().namespace());
    deny(line -> false);
  }

  @AfterAll
  static void stopStorage() throws IOException {
    front.close();
    s3.close();
  }

  @ParameterizedTest
  @CsvSource({
    "plain, false, s3.delete.batch-size=2, true",
    "versioned, true, s3.delete.batch-size=2, false",
    "tagged, false, s3.delete-enabled=false s3.delete.tags.state=deleted, false"
  })
  void onlyBytesThatLeaveTheBucketCountAsFreed(
      String bucket, boolean versioned, String properties, boolean freed) {
    tableIn(bucket, "/orders", properties.split(" "));
    if (versioned) {
      keepVersions(bucket);
    }
    run(RunType.FULL);
    Map<String, Long> before = storedVersions(bucket);

    Run expiry = run(RunType.EXPIRE);

    before.keySet().removeAll(storedVersions(bucket).keySet());
    long gone = before.values().stream().mapToLong(Long::longValue).sum();
    assertThat(expiry.result().counts().get("deleted-bytes")).isPositive();
    assertThat(gone > 0).isEqualTo(freed);
    assertThat(SavingsAccount.of(store.counters().of(expiry.table())).measured().bytesFreed())
        .isEqualTo(gone);
    assertThat(log(expiry).contains("do not count as freed")).isEqualTo(!freed);
  }

  @ParameterizedTest
  @CsvSource({
    "orders--table-s3, '', s3.delete-enabled=true, S3 Tables",
    "soft-deletion, /orders, s3.delete-enabled=false, s3.delete-enabled"
  })
  void nothingWaitsWhereNoClientMayDelete(
      String bucket, String path, String property, String cause) {
    Table table = tableIn(bucket, path, property);
    // A table bucket has no listing either.
    deny(DELETES.or(line -> bucket.endsWith("--table-s3") && line.contains("list-type")));
    Run full = run(RunType.FULL);

    Run expiry = run(RunType.EXPIRE);
    Run orphans = run(RunType.ORPHANS);
    cleanAfter(Duration.ofHours(24));

    assertThat(expiry.status()).as(expiry.reason()).isEqualTo(Run.Status.SUCCESS);
    assertThat(log(expiry)).contains("Leaving", cause);
    assertThat(orphans.code()).isEqualTo(ReasonCode.UNSUPPORTED);
    assertThat(orphans.reason()).contains(cause);
    assertThat(store.deletions().backlog().files()).isZero();
    assertThat(store.receipts().anyLive(full.table())).isFalse();
    assertThat(store.receipts().filesInUse(full.table())).isEmpty();
    assertThat(log(full)).contains("Leaving", cause);
    assertThat(front.drain()).noneMatch(seen -> seen.fate() == Fault.DENIED);
    assertThat(Rows.ids(table)).isEqualTo(SmallFileTables.ids(3));
    assertThat(table.snapshots()).hasSize(1);
  }

  @Test
  void deniedDeleteIsTriedForADayAndThenLeftToOrphanRemoval() {
    tableIn("no-rights", "/orders");
    // The run fails at its manifests, and so leaves a data file that no commit took.
    deny(DELETES.or(line -> line.matches("PUT .*avro.*")));
    Run failed = run(RunType.FULL);
    deny(DELETES);
    Run full = run(RunType.FULL);

    cleanAfter(Duration.ofHours(23));
    assertThat(store.runs().needingCleanup()).extracting(Run::id).contains(failed.id());
    cleanAfter(Duration.ofHours(24));
    assertThat(store.runs().needingCleanup()).isEmpty();
    assertThat(store.receipts().anyLive(full.table())).isTrue();
    cleanAfter(Duration.ofHours(1));

    assertThat(store.receipts().anyLive(full.table())).isFalse();
    assertThat(List.of(log(failed), log(full)))
        .allSatisfy(log -> assertThat(log).contains("to orphan removal", "Storage denies"));
  }

  @Test
  void filesThatWaitAlreadyLeaveTheQueueOnceDeletesAreTurnedOff() {
    tableIn("turned-off", "/orders");
    run(RunType.FULL);
    deny(DELETES);
    Run denied = run(RunType.EXPIRE);
    long waiting = store.deletions().backlog().files();
    connect("s3.delete-enabled=false");

    run(RunType.EXPIRE);

    assertThat(denied.reason()).contains("stay in the deletion queue", "Storage denies");
    assertThat(store.deletions().entries(denied.table(), DeletionStore.State.SPARED, 0, 99))
        .hasSize((int) waiting)
        .isNotEmpty()
        .allMatch(entry -> entry.reason().contains("s3.delete-enabled"));
  }

  @Test
  void archivedFileIsSaidToBeArchived() {
    String file = TableFiles.data(tableIn("archive", "/orders")).get(0).location();
    String name = file.substring(file.lastIndexOf('/'));
    front.faults(
        request ->
            request.line().startsWith("GET") && request.line().contains(name)
                ? Fault.ARCHIVED
                : Fault.RELAYED);

    assertThat(run(RunType.FULL).reason()).contains(file, "archived").doesNotContain("denies");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void erasureReportsTheVersionsThatABucketKeeps(boolean versioned) {
    String bucket = "erased-" + versioned;
    Table table = tableIn(bucket, "/orders");
    if (versioned) {
      keepVersions(bucket);
    }
    new TableWriter(table).delete(row -> row.id() == 0);
    table.updateProperties().set("sinter.erase.within", "0s").commit();

    ErasureReport report = run(RunType.ERASE).result().erasure();

    long noncurrent =
        s3
            .client()
            .listObjectVersionsPaginator(request -> request.bucket(bucket))
            .versions()
            .stream()
            .filter(version -> !version.isLatest())
            .count();
    assertThat(noncurrent > 0).isEqualTo(versioned);
    assertThat(report.holders())
        .extracting(holder -> holder.kind() + " " + holder.count() + " " + holder.blocked())
        .isEqualTo(versioned ? List.of("old-versions " + noncurrent + " true") : List.of());
  }

  private static void keepVersions(String bucket) {
    s3.client()
        .putBucketVersioning(
            request ->
                request
                    .bucket(bucket)
                    .versioningConfiguration(to -> to.status(BucketVersioningStatus.ENABLED)));
  }

  private Table tableIn(String bucket, String path, String... properties) {
    s3.client().createBucket(request -> request.bucket(bucket));
    connect(properties);
    Table table =
        client
            .buildTable(name("orders").identifier(), SCHEMA)
            .withLocation("s3://" + bucket + path)
            .withProperty("sinter.delete-delay", "0s")
            .withProperty("sinter.expire.older-than", "0s")
            .create();
    SmallFileTables.append(table, 3);
    return table;
  }

  private void connect(String... pairs) {
    Map<String, String> properties = new HashMap<>(s3.properties(front.uri()));
    for (String pair : pairs) {
      properties.put(pair.split("=")[0], pair.split("=")[1]);
    }
    catalogs.put(
        new CatalogSettings(
            CATALOG, upstream.uri(), properties, new PolicyLayer("the catalog", Map.of())),
        connected -> {});
  }

  private static void deny(Predicate<String> line) {
    front.drain();
    front.faults(request -> line.test(request.line()) ? Fault.DENIED : Fault.RELAYED);
  }

  private Run run(RunType type) {
    return new StandaloneRunner(catalogs, store, jobs, clock)
        .run(name("orders"), type, Run.Trigger.MANUAL, Map.of(), line -> {});
  }

  private void cleanAfter(Duration time) {
    clock.advance(time);
    new EndedRunCleaner(store, new TableLocator(catalogs, id -> List.of(name("orders"))), clock)
        .clean();
  }

  private String log(Run run) {
    return store.logs().after(run.id(), 0, 99).toString();
  }

  /** The size of each version of each object. */
  private static Map<String, Long> storedVersions(String bucket) {
    Map<String, Long> sizes = new HashMap<>();
    s3.client()
        .listObjectVersionsPaginator(request -> request.bucket(bucket))
        .versions()
        .forEach(version -> sizes.put(version.key() + version.versionId(), version.size()));
    return sizes;
  }
}
