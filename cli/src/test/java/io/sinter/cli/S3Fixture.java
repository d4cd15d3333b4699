package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.TableWriter;
import io.sinter.testing.outside.PackagedSinter;
import io.sinter.testing.outside.S3FaultProxy;
import io.sinter.testing.outside.S3Server;
import io.sinter.testing.outside.VendingCatalog;
import io.sinter.testing.outside.VendingCatalog.Delegation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;

/**
 * MinIO, a catalog that gives access to it, and the packaged server. Sinter's requests to storage
 * pass the front, and its own keys are good for the namespace {@code none} alone. The client has
 * all rights, and goes straight to storage.
 */
final class S3Fixture implements AutoCloseable {
  private static final Schema LARGE =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.required(2, "noise", Types.BinaryType.get()));

  final S3Server s3;
  final S3FaultProxy front;
  final VendingCatalog catalog;
  final PackagedSinter.Serving server;
  final RESTCatalog client;
  final TestAdminClient admin;
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  S3Fixture(Path folder) throws IOException {
    s3 = kept(new S3Server(folder));
    front = kept(new S3FaultProxy(s3.uri()));
    catalog = kept(new VendingCatalog(kept(s3.catalog(folder)).uri(), s3, front));
    Map<String, String> properties = new HashMap<>(s3.properties(front.uri()));
    properties.putAll(s3.keysFor("s3://" + S3Server.BUCKET + "/warehouse/none"));
    properties.put("s3.multipart.part-size-bytes", String.valueOf(5 << 20));
    List<String> flags = new ArrayList<>(List.of("--upstream", catalog.uri().toString()));
    properties.forEach(
        (key, value) -> flags.addAll(List.of("--catalog-property", key + "=" + value)));
    server = kept(PackagedSinter.shared().serve(folder, flags.toArray(String[]::new)));
    client = kept(ReferenceCatalog.client(server.catalogUri(), s3.direct()));
    admin = new TestAdminClient(server.adminUri(), PackagedSinter.TOKEN);
    for (Delegation delegation : Delegation.values()) {
      client.createNamespace(name(delegation, "any").namespace());
    }
  }

  static TableIdentifier name(Delegation delegation, String table) {
    return TableIdentifier.of(delegation.name().toLowerCase(Locale.ROOT), table);
  }

  /** A megabyte in each file, which does not compress. From eight on, they merge into parts. */
  Table large(TableIdentifier name, int files) {
    Table table = client.createTable(name, LARGE);
    TableWriter writer = new TableWriter(table);
    AppendFiles append = table.newAppend();
    for (long id = 0; id < files; id++) {
      byte[] noise = new byte[1 << 20];
      new Random(id).nextBytes(noise);
      writer
          .files()
          .data(List.of(writer.row(id, ByteBuffer.wrap(noise))))
          .forEach(append::appendFile);
    }
    append.commit();
    return table;
  }

  /** Gives the run once it has ended with this status. */
  JsonNode run(TableIdentifier name, String type, String status) {
    JsonNode run = admin.ended(admin.start(name, type));
    assertThat(run.path("status").asText()).as("%s", run).isEqualTo(status);
    return run;
  }

  @Override
  public void close() throws IOException {
    try (CloseableGroup group = new CloseableGroup()) {
      parts.forEach(group::addCloseable);
    }
  }

  private <T extends AutoCloseable> T kept(T part) {
    parts.push(part);
    return part;
  }
}
