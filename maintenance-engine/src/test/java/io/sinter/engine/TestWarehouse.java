package io.sinter.engine;

import static java.util.Objects.requireNonNull;

import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A catalog on local disk for one test class, with builders of small tables. */
public final class TestWarehouse implements BeforeAllCallback, AfterAllCallback {
  public static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "part", Types.StringType.get()),
          Types.NestedField.optional(3, "text", Types.StringType.get()));
  public static final PartitionSpec BY_PART =
      PartitionSpec.builderFor(SCHEMA).identity("part").build();

  private static final Namespace NAMESPACE = Namespace.of("test");

  private final boolean overHttp;
  private final CloseableGroup resources = new CloseableGroup();
  private final AtomicInteger tables = new AtomicInteger();
  private @Nullable Path folder;
  private @Nullable Catalog catalog;
  private @Nullable URI uri;

  private TestWarehouse(boolean overHttp) {
    this.overHttp = overHttp;
  }

  public static TestWarehouse local() {
    return new TestWarehouse(false);
  }

  /** The reference REST catalog, for tests in which its way of judging commits matters. */
  public static TestWarehouse rest() {
    return new TestWarehouse(true);
  }

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    folder = Files.createTempDirectory("warehouse");
    if (overHttp) {
      ReferenceCatalog server = ReferenceCatalog.start(folder);
      RESTCatalog client = server.client();
      resources.addCloseable(client);
      resources.addCloseable(server);
      catalog = client;
      uri = server.uri();
    } else {
      JdbcCatalog backend = ReferenceCatalog.backend(folder);
      resources.addCloseable(backend);
      catalog = backend;
    }
    ((SupportsNamespaces) catalog).createNamespace(NAMESPACE);
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    resources.close();
    try (Stream<Path> paths = Files.walk(requireNonNull(folder))) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }

  public Catalog catalog() {
    return requireNonNull(catalog);
  }

  public Path folder() {
    return requireNonNull(folder);
  }

  /** Where other programs find a {@link #rest} warehouse. */
  public URI uri() {
    return requireNonNull(uri);
  }

  public TableIdentifier newName() {
    return TableIdentifier.of(NAMESPACE, "t" + tables.incrementAndGet());
  }

  /** An unpartitioned table of {@link #SCHEMA}. {@code properties} are keys and values in turn. */
  public Table table(int version, String... properties) {
    return table(version, SCHEMA, PartitionSpec.unpartitioned(), properties);
  }

  public Table table(int version, Schema schema, PartitionSpec spec, String... properties) {
    Map<String, String> all = new HashMap<>(Map.of("format-version", String.valueOf(version)));
    for (int i = 0; i < properties.length; i += 2) {
      all.put(properties[i], properties[i + 1]);
    }
    return catalog().createTable(newName(), schema, spec, all);
  }

  /** The same table as another client sees it. */
  public Table reopen(Table table) {
    return catalog().loadTable(nameOf(table));
  }

  public static TableIdentifier nameOf(Table table) {
    return TableIdentifier.of(NAMESPACE, table.name().substring(table.name().lastIndexOf('.') + 1));
  }

  /** Rows of {@link #SCHEMA}, whose text hardly compresses: about 20 bytes each in a file. */
  public static List<Record> rows(String part, long from, long to) {
    return TableWriter.rows(
        from,
        to,
        id ->
            GenericRecord.create(SCHEMA)
                .copy(
                    "id",
                    id,
                    "part",
                    part,
                    "text",
                    UUID.nameUUIDFromBytes(Long.toString(id).getBytes(StandardCharsets.UTF_8))
                        .toString()));
  }

  /** Appends files of ten rows each, one a commit, with ids that count up from {@code from}. */
  public static List<DataFile> appendFragments(Table table, String part, long from, int files) {
    List<DataFile> written = new ArrayList<>();
    for (long start = from; start < from + 10L * files; start += 10) {
      written.addAll(new TableWriter(table).append(rows(part, start, start + 10)));
    }
    return written;
  }

  /** The ids from {@code from} up to {@code to}, without it and without {@code gone}. */
  public static List<Long> ids(long from, long to, long... gone) {
    return LongStream.range(from, to)
        .filter(id -> LongStream.of(gone).noneMatch(other -> other == id))
        .boxed()
        .toList();
  }
}
