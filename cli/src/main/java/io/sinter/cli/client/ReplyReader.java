package io.sinter.cli.client;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.storage.Json;
import java.util.List;

/**
 * Reads replies into the API's records without loading Iceberg.
 *
 * <p>Jackson reflects on every method of a record that it reads, which loads the types that they
 * name. {@link TableName} and {@link Totals} name Iceberg's types and are part of most replies, so
 * each is read through a builder that has only its fields.
 */
final class ReplyReader {
  static final ObjectMapper MAPPER =
      Json.MAPPER
          .copy()
          .addMixIn(TableName.class, NameBuilder.class)
          .addMixIn(Totals.class, TotalsBuilder.class);

  private ReplyReader() {}

  @JsonDeserialize(builder = NameBuilder.class)
  record NameBuilder(String catalog, List<String> namespace, String name) {
    TableName build() {
      return new TableName(catalog, namespace, name);
    }
  }

  @JsonDeserialize(builder = TotalsBuilder.class)
  record TotalsBuilder(
      long dataFiles,
      long dataBytes,
      long positionDeleteFiles,
      long positionDeleteBytes,
      long equalityDeleteFiles,
      long equalityDeleteBytes) {
    Totals build() {
      return new Totals(
          dataFiles,
          dataBytes,
          positionDeleteFiles,
          positionDeleteBytes,
          equalityDeleteFiles,
          equalityDeleteBytes);
    }
  }
}
