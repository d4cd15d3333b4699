package io.sinter.cluster.catalog;

import com.fasterxml.jackson.core.JsonGenerator;
import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.storage.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/** The size of a table's metadata, at a catalog that stops serving a table beyond some size. */
public record MetadataSize(long bytes, Limit limit) {
  /** The catalogs that are known to have one. */
  public enum Limit {
    GLUE("Glue", "glue", 20),
    S3_TABLES("S3 Tables", "s3tables", 50);

    private final String title;
    private final String service;
    private final long bytes;

    Limit(String title, String service, long megabytes) {
      this.title = title;
      this.service = service;
      this.bytes = megabytes << 20;
    }

    /** The signing name can be left out, and the address can be that of a gateway. */
    private boolean appliesTo(CatalogSettings catalog) {
      return service.equals(catalog.properties().get("rest.signing-name"))
          || String.valueOf(catalog.uri().getHost())
              .matches("(.*\\.)?" + service + "(-fips)?\\..*\\.amazonaws\\.com(\\.cn)?");
    }
  }

  /** Empty unless the catalog has a limit, and the metadata has passed half of it. */
  public static Optional<MetadataSize> ifNearLimit(CatalogSettings catalog, TableMetadata table) {
    return ifNearLimit(catalog, () -> jsonBytes(table));
  }

  /** The same, for a caller that has seen the size go by. */
  public static Optional<MetadataSize> ifNearLimit(CatalogSettings catalog, LongSupplier bytes) {
    return Stream.of(Limit.values())
        .filter(limit -> limit.appliesTo(catalog))
        .findFirst()
        .map(limit -> new MetadataSize(bytes.getAsLong(), limit))
        .filter(size -> size.bytes() > size.limit().bytes / 2);
  }

  public String warning() {
    return "The table's metadata takes %s, and %s refuses a table above %s, even to expire its snapshots. Expire snapshots now, with a shorter expire.older-than if need be. The list of the table's snapshots shows what keeps them."
        .formatted(Units.formatSize(bytes), limit.title, Units.formatSize(limit.bytes));
  }

  private static long jsonBytes(TableMetadata table) {
    ByteCounter counter = new ByteCounter();
    try (JsonGenerator json = Json.MAPPER.createGenerator(counter)) {
      TableMetadataParser.toJson(table, json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return counter.bytes;
  }

  private static final class ByteCounter extends OutputStream {
    private long bytes;

    @Override
    public void write(int value) {
      bytes++;
    }

    @Override
    public void write(byte[] source, int offset, int length) {
      bytes += length;
    }
  }
}
