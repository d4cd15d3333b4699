package io.sinter.cluster.catalog;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import io.sinter.engine.internal.storage.LoadedTable;
import io.sinter.engine.internal.storage.MetadataBudget;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.apache.iceberg.rest.responses.LoadTableResponseParser;
import org.jspecify.annotations.Nullable;

/**
 * Reads the tables that Sinter's own clients load, and refuses those that cannot fit. A load inside
 * a {@link Reservation} also waits for its memory. The others are those of runs, which the slots
 * limit, and which must not wait while they hold a commit lock.
 */
public final class MetadataReader {
  private static final Duration PATIENCE = Duration.ofMinutes(10);
  private static final ThreadLocal<Reservation> RESERVATION = new ThreadLocal<>();
  private static final ThreadLocal<String> LOADING = new ThreadLocal<>();

  private final MetadataBudget budget;
  private @Nullable ObjectMapper mapper;

  MetadataReader(long metadataMemory) {
    this.budget = new MetadataBudget(metadataMemory);
  }

  /** Memory for one table, which this thread loads and keeps until it closes the reservation. */
  public static final class Reservation implements AutoCloseable {
    private final @Nullable Reservation outer = RESERVATION.get();
    private final MetadataBudget.Share share;
    private final String table;
    private long jsonBytes;

    /** A second share on one thread could wait for the first. */
    private Reservation(MetadataBudget budget, String table) {
      this.share = outer == null ? budget.newShare() : outer.share;
      this.table = outer == null ? table : outer.table;
    }

    /** The size of the metadata that was loaded last, as the catalog sent it. */
    public long jsonBytes() {
      return jsonBytes;
    }

    @Override
    public void close() {
      if (outer == null) {
        RESERVATION.remove();
        share.close();
      } else {
        RESERVATION.set(outer);
      }
    }

    private void hold(long bytes) {
      if (bytes == 0) {
        share.release(table);
      } else if (!share.hold(table, bytes, PATIENCE)) {
        throw noRoom();
      }
    }

    private RESTException noRoom() {
      return new RESTException("Cannot load %s, because other tables fill metadata-memory", table);
    }
  }

  Reservation reserve(TableName name) {
    Reservation reservation = new Reservation(budget, describe(name));
    if (!reservation.share.holdUsual(reservation.table, PATIENCE)) {
      throw reservation.noRoom();
    }
    RESERVATION.set(reservation);
    return reservation;
  }

  /** Lets a refusal name the table. */
  static <T> T loading(TableName name, Supplier<T> load) {
    LOADING.set(describe(name));
    try {
      return load.get();
    } finally {
      LOADING.remove();
    }
  }

  /** Iceberg's own mapper, which is not public, with this reader in it. */
  synchronized ObjectMapper mapper() {
    if (mapper == null) {
      ObjectMapper standard =
          DynMethods.builder("mapper")
              .hiddenImpl("org.apache.iceberg.rest.RESTObjectMapper")
              .buildStatic()
              .invoke();
      mapper =
          standard
              .copy()
              .registerModule(
                  new SimpleModule(MetadataReader.class.getName())
                      .addDeserializer(LoadTableResponse.class, new Deserializer()));
    }
    return mapper;
  }

  private static String describe(TableName name) {
    return "table " + name + " in catalog " + name.catalog();
  }

  private final class Deserializer extends JsonDeserializer<LoadTableResponse> {
    @Override
    public LoadTableResponse deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      if (!parser.isExpectedStartObjectToken()
          || !(parser.getInputSource() instanceof InputStream rest)) {
        throw new IllegalArgumentException("It is not a JSON object in UTF-8");
      }
      ByteArrayOutputStream start = new ByteArrayOutputStream();
      start.write('{');
      parser.releaseBuffered(start);
      Reservation reservation = RESERVATION.get();
      String table = LOADING.get();
      LoadedTable loaded =
          LoadedTable.read(
              table != null ? table : reservation != null ? reservation.table : "the table",
              new SequenceInputStream(new ByteArrayInputStream(start.toByteArray()), rest),
              budget.limit(),
              reservation == null ? bytes -> {} : reservation::hold);
      if (reservation != null) {
        reservation.share.remember(reservation.table, loaded.memoryBytes());
        reservation.jsonBytes = loaded.metadataJson().remaining();
      }
      return LoadTableResponseParser.fromJson(loaded.json());
    }
  }
}
