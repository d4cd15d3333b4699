package io.sinter.cluster.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.catalog.CatalogSettings;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.execute.StandaloneRunner;
import io.sinter.cluster.schedule.Jobs;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.columnar.ColumnarMerger;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.testing.ManualClock;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.TestStores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;

/** The world of {@link OwnershipModelTest}. It reads the tables with Iceberg's library alone. */
final class OwnershipModel implements AutoCloseable {
  /** An id is also a time in seconds, so that retention takes the small ones. */
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));

  private static final long YOUNG = 1L << 32;
  private static final List<String> NAMES = List.of("a", "b", "c", "d");

  private static final Map<String, String> LOOSE =
      Map.of(
          "sinter.expire.older-than", "0s",
          "sinter.orphans.older-than", "1s",
          "sinter.orphans.max-share", "100%",
          "sinter.retention.column", "id",
          "sinter.retention.keep", "1d",
          "sinter.retention.epoch-unit", "seconds",
          "sinter.retention.allow-empty", "true",
          "write.metadata.previous-versions-max", "2");

  private final Path folder;
  private final Random random;
  private final CloseableGroup resources = new CloseableGroup();
  private final Map<String, RESTCatalog> clients = new TreeMap<>();
  private final Catalogs catalogs = new Catalogs(new PolicyLayer("the configuration", Map.of()));
  private final ManualClock clock = new ManualClock(Instant.now().plus(Duration.ofDays(1)));
  private final StandaloneRunner sinter;

  /** The rows that each table must have. */
  private final Map<TableName, List<Long>> rows = new LinkedHashMap<>();

  private final List<Path> strangersFiles = new ArrayList<>();
  private final List<DataFile> exports = new ArrayList<>();
  private final List<String> story = new ArrayList<>();
  private long counter;
  private long deleted;

  OwnershipModel(Path folder, Random random) throws IOException {
    this.folder = folder;
    this.random = random;
    for (String catalog : List.of("one", "two")) {
      ReferenceCatalog upstream =
          ReferenceCatalog.start(Files.createDirectory(folder.resolve(catalog)));
      RESTCatalog client = upstream.client();
      client.createNamespace(Namespace.of("db"));
      clients.put(catalog, client);
      catalogs.add(CatalogSettings.of(catalog, upstream.uri()), properties -> {});
      resources.addCloseable(client);
      resources.addCloseable(upstream);
    }
    Store store = Store.open(TestStores.urlIn(folder), null, "", clock);
    ColumnarMerger merger = new ColumnarMerger(1, 64 << 20);
    List.of(catalogs, store, merger).forEach(resources::addCloseable);
    sinter = new StandaloneRunner(catalogs, store, new Jobs(merger, List.of()), clock);
    writeExports();
  }

  String story() {
    return String.join("\n", story);
  }

  void step() {
    if (rows.size() < 3) {
      create();
      return;
    }
    TableName name = pick(rows.keySet());
    switch (random.nextInt(16)) {
      case 0 -> create();
      case 1 -> register(name);
      case 2, 3 -> take(name, TableFiles.data(load(pick(rows.keySet()))));
      case 4 -> take(name, List.of(pick(exports)));
      case 5 -> rename(name);
      case 6 -> move(name);
      case 7 -> point(name);
      case 8 -> drop(name);
      case 9 -> append(name);
      default -> maintain(name);
    }
  }

  /** In a folder of its own and in a shared one, amid all that the steps have left. */
  void assertGarbageGoes() throws IOException {
    assertThat(deleted).as("the files that the steps deleted").isPositive();
    TableName name = new TableName("one", List.of("db"), "last");
    Table table = builder(name).withProperty("write.data.path", path("shared")).create();
    rows.put(name, new ArrayList<>());
    append(name);
    List<Path> garbage = new ArrayList<>();
    TableFiles.data(table).forEach(file -> garbage.add(Path.of(file.location())));
    garbage.add(write(Path.of(table.location(), "data", "orphan.parquet")));
    Stream.of(RunType.FULL, RunType.EXPIRE, RunType.ORPHANS).forEach(type -> run(name, type, "0s"));
    assertThat(garbage).hasSize(3).noneMatch(Files::exists);
  }

  @Override
  public void close() throws IOException {
    resources.close();
  }

  private void writeExports() throws IOException {
    TableName name = new TableName("one", List.of("db"), "scratch");
    Table scratch = builder(name).create();
    TableWriter writer = new TableWriter(scratch);
    for (String file : List.of("a.parquet", "2030/b.parquet", "data/c.parquet")) {
      DataFile written = writer.files().data(List.of(writer.row(YOUNG + counter++))).get(0);
      Path export = write(folder.resolve("exports").resolve(file));
      Files.write(export, Files.readAllBytes(Path.of(written.location())));
      Files.setLastModifiedTime(export, FileTime.from(Instant.now().minus(Duration.ofDays(9))));
      strangersFiles.add(export);
      exports.add(
          DataFiles.builder(scratch.spec()).copy(written).withPath(export.toString()).build());
    }
    strangersFiles.add(write(folder.resolve("shared/notes.txt")));
    clients.get("one").dropTable(name.identifier(), false);
  }

  private void create() {
    freeName(pick(clients.keySet()))
        .ifPresent(
            name -> {
              Catalog.TableBuilder builder = builder(name);
              if (random.nextBoolean()) {
                builder
                    .withProperty("write.data.path", path("shared"))
                    .withProperty(
                        "write.object-storage.enabled", String.valueOf(random.nextBoolean()));
              }
              tell("create", name, builder.create().properties().get("write.data.path"));
              rows.put(name, new ArrayList<>());
              append(name);
            });
  }

  private void register(TableName source) {
    freeName(pick(clients.keySet()))
        .ifPresent(
            name -> {
              tell("register", source, label(name));
              clients
                  .get(name.catalog())
                  .registerTable(name.identifier(), TableUtil.metadataFileLocation(load(source)));
              rows.put(name, new ArrayList<>(rows.get(source)));
            });
  }

  private void take(TableName name, List<DataFile> files) {
    Table table = load(name);
    Set<String> live = TableFiles.locations(TableFiles.data(table));
    List<DataFile> fresh = files.stream().filter(file -> !live.contains(file.location())).toList();
    tell("import into", name, TableFiles.locations(fresh));
    AppendFiles append = table.newAppend();
    fresh.forEach(append::appendFile);
    append.commit();
    rows.put(name, new ArrayList<>(Rows.ids(table)));
  }

  private void rename(TableName name) {
    freeName(name.catalog())
        .ifPresent(
            other -> {
              tell("rename", name, label(other));
              clients.get(name.catalog()).renameTable(name.identifier(), other.identifier());
              rows.put(other, rows.remove(name));
            });
  }

  private void move(TableName name) {
    String target =
        pick(
            List.of(
                path("moved" + counter++), path("exports"), load(pick(rows.keySet())).location()));
    tell("move", name, target);
    load(name).updateLocation().setLocation(target).commit();
    append(name);
  }

  private void point(TableName name) {
    String property = random.nextInt(4) == 0 ? "write.metadata.path" : "write.data.path";
    String home = load(pick(rows.keySet())).location();
    String target =
        pick(
            List.of(
                path("shared"),
                path("exports"),
                path("own" + counter++),
                home + "/data",
                home + "/data/guest"));
    tell("point " + property + " of", name, target);
    load(name).updateProperties().set(property, target).commit();
    append(name);
  }

  private void drop(TableName name) {
    tell("drop", name, "");
    clients.get(name.catalog()).dropTable(name.identifier(), false);
    rows.remove(name);
  }

  private void append(TableName name) {
    TableWriter writer = new TableWriter(load(name));
    for (long id : List.of(YOUNG + counter++, random.nextInt(2) * YOUNG + counter++)) {
      writer.append(List.of(writer.row(id)));
      rows.get(name).add(id);
    }
  }

  /** With a delay, other tables change before a later run deletes the files. */
  private void maintain(TableName name) {
    RunType first = pick(List.of(RunType.LITE, RunType.FULL, RunType.RETENTION, RunType.MANIFESTS));
    String delay = random.nextInt(3) == 0 ? "1h" : "0s";
    Stream.of(first, RunType.EXPIRE, RunType.ORPHANS).forEach(type -> run(name, type, delay));
    clock.advance(Duration.ofHours(2));
  }

  private void run(TableName name, RunType type, String delay) {
    Run run = sinter.run(name, type, Run.Trigger.MANUAL, Map.of("delete-delay", delay), line -> {});
    tell(type.toString(), name, run.status() + " " + run.result().counts() + " " + run.reason());
    deleted += run.result().counts().getOrDefault("deleted-files", 0L);
    assertThat(strangersFiles).allMatch(Files::exists);
    for (TableName each : rows.keySet()) {
      assertThat(TableFiles.missing(load(each))).as(label(each)).isEmpty();
    }
    List<Long> now = Rows.ids(load(name));
    if (type == RunType.RETENTION) {
      rows.get(name).removeIf(id -> id < YOUNG);
      now.stream().filter(id -> id < YOUNG).forEach(rows.get(name)::add);
    }
    assertThat(now).containsExactlyInAnyOrderElementsOf(rows.get(name));
  }

  private Optional<TableName> freeName(String catalog) {
    TableName name = new TableName(catalog, List.of("db"), pick(NAMES));
    return Optional.of(name).filter(any -> !rows.containsKey(name));
  }

  private Catalog.TableBuilder builder(TableName name) {
    return clients.get(name.catalog()).buildTable(name.identifier(), SCHEMA).withProperties(LOOSE);
  }

  private Table load(TableName name) {
    return clients.get(name.catalog()).loadTable(name.identifier());
  }

  private String path(String name) {
    return folder.resolve(name).toString();
  }

  private static Path write(Path file) throws IOException {
    Files.createDirectories(file.getParent());
    return Files.writeString(file, "text");
  }

  private <T> T pick(Collection<T> choices) {
    return List.copyOf(choices).get(random.nextInt(choices.size()));
  }

  private void tell(String verb, TableName name, Object detail) {
    story.add((verb + " " + label(name) + " " + detail).replace(folder + "/", ""));
  }

  private static String label(TableName name) {
    return name.catalog() + "." + name.name();
  }
}
