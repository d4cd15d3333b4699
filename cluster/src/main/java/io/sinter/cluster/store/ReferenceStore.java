package io.sinter.cluster.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.internal.storage.Json;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The reference index in the store. An entry is only replaced by one who has read it before loading
 * the table, so it never goes back in time, whichever nodes work on it.
 */
public record ReferenceStore(Sql sql) {
  /** Four megabytes. */
  private static final int HASHES_PER_ROW = 500_000;

  /**
   * Hashes to save with an entry.
   *
   * @param afresh whether they take the place of those that it has
   */
  public record Hashes(LongSet manifests, LongSet files, boolean afresh) {}

  /** For a preview where there is no store, which must not create one. */
  public static ReferenceStore inMemory() {
    return new ReferenceStore(MemoryDatabase.withMigration("V9__references.sql"));
  }

  public List<IndexedTable> tablesOf(String catalog) {
    return sql.documents(
        IndexedTable.class, "SELECT entry FROM indexed_tables WHERE catalog = ?", catalog);
  }

  public Optional<IndexedTable> find(TableName name) {
    return sql.document(
        IndexedTable.class, "SELECT entry FROM indexed_tables WHERE table_key = ?", key(name));
  }

  /** The manifests and manifest lists that have been read for this name. */
  public LongSet manifestsOf(TableName name) {
    LongSet hashes = new LongOpenHashSet();
    scan("manifests", name, hashes::add);
    return hashes;
  }

  /**
   * Visits the hashes of a table's files, as of this entry or a later one.
   *
   * @return the entry as it is afterwards; empty if the name is no longer that table's
   */
  public Optional<IndexedTable> scanFiles(IndexedTable table, LongConsumer visitor) {
    scan("files", table.name(), visitor);
    return find(table.name()).filter(now -> now.uuid().equals(table.uuid()));
  }

  /** False if the entry is no longer {@code before}, which is null for a new one. */
  public boolean save(@Nullable IndexedTable before, IndexedTable after, Hashes reading) {
    String key = key(after.name());
    String entry = Json.write(after);
    return sql.inTransaction(
        tx -> {
          int rows =
              before == null
                  ? tx.execute(
                      "INSERT INTO indexed_tables VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
                      key,
                      after.name().catalog(),
                      after.revision(),
                      entry)
                  : tx.execute(
                      "UPDATE indexed_tables SET revision = ?, entry = ? WHERE table_key = ? AND revision = ?",
                      after.revision(),
                      entry,
                      key,
                      before.revision());
          if (rows == 0) {
            return false;
          }
          if (reading.afresh()) {
            tx.execute("DELETE FROM indexed_files WHERE table_key = ?", key);
          }
          long[] manifests = reading.manifests().toLongArray();
          long[] files = reading.files().toLongArray();
          int most = Math.max(manifests.length, files.length);
          for (int from = 0; from < most; from += HASHES_PER_ROW) {
            tx.execute(
                "INSERT INTO indexed_files VALUES (?, ?, ?)",
                key,
                bytes(manifests, from),
                bytes(files, from));
          }
          return true;
        });
  }

  /** Unless the entry has changed since it was read. */
  public void remove(IndexedTable table) {
    String key = key(table.name());
    sql.useTransaction(
        tx -> {
          String delete = "DELETE FROM indexed_tables WHERE table_key = ? AND revision = ?";
          if (tx.execute(delete, key, table.revision()) > 0) {
            tx.execute("DELETE FROM indexed_files WHERE table_key = ?", key);
          }
        });
  }

  /** The catalogs of which it knows tables. */
  public List<String> catalogs() {
    return sql.strings("SELECT DISTINCT catalog FROM indexed_tables");
  }

  /** One statement sees one state of the entry. */
  private void scan(String column, TableName name, LongConsumer visitor) {
    String query = "SELECT " + column + " FROM indexed_files WHERE table_key = ?";
    sql.withHandle(
        handle ->
            handle
                .select(query, key(name))
                .mapTo(byte[].class)
                .forEachWithCount(
                    bytes -> {
                      LongBuffer hashes = ByteBuffer.wrap(bytes).asLongBuffer();
                      while (hashes.hasRemaining()) {
                        visitor.accept(hashes.get());
                      }
                    }));
  }

  private static byte[] bytes(long[] hashes, int from) {
    int count = Math.max(0, Math.min(HASHES_PER_ROW, hashes.length - from));
    ByteBuffer bytes = ByteBuffer.allocate(count * Long.BYTES);
    bytes.asLongBuffer().put(hashes, Math.min(from, hashes.length), count);
    return bytes.array();
  }

  private static String key(TableName name) {
    return UUID.nameUUIDFromBytes(Json.write(name).getBytes(UTF_8)).toString();
  }
}
