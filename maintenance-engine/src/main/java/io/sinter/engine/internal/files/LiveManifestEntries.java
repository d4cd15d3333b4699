package io.sinter.engine.internal.files;

import static java.util.Objects.requireNonNullElse;

import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongIterator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import org.apache.avro.AvroRuntimeException;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads the live entries of manifests. */
public final class LiveManifestEntries {
  private static final int DELETED = 2;
  private static final Schema ENTRY =
      new Schema(
          Types.NestedField.required(0, "status", Types.IntegerType.get()),
          Types.NestedField.optional(1, "snapshot_id", Types.LongType.get()));

  private LiveManifestEntries() {}

  public static boolean hasLiveFiles(ManifestFile manifest) {
    return manifest.hasAddedFiles() || manifest.hasExistingFiles();
  }

  /** Visits the live files, each with the id of the snapshot that added it. */
  public static void forEachLiveEntry(
      Table table, ManifestFile manifest, ObjLongConsumer<ContentFile<?>> visitor) {
    // Iceberg's reader keeps entries to itself, so their two plain columns are read beside it.
    LongArrayList addedBy = new LongArrayList();
    try (CloseableIterable<StructLike> entries =
        InternalData.read(FileFormat.AVRO, table.io().newInputFile(manifest))
            .project(ENTRY)
            .build()) {
      for (StructLike entry : entries) {
        if (entry.get(0, Integer.class) != DELETED) {
          addedBy.add((long) requireNonNullElse(entry.get(1, Long.class), manifest.snapshotId()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + manifest.path(), e);
    } catch (AvroRuntimeException e) {
      throw new UncheckedIOException("Cannot read " + manifest.path(), new IOException(e));
    }
    LongIterator ids = addedBy.iterator();
    forEachLive(table, manifest, file -> visitor.accept(file, ids.nextLong()));
  }

  /** Visits the live files. */
  public static void forEachLive(
      Table table, ManifestFile manifest, Consumer<ContentFile<?>> visitor) {
    forEachLive(table, manifest, column -> true, visitor);
  }

  /** How many live files the manifest list says that it has. A missing count is taken as zero. */
  public static long listedFiles(ManifestFile manifest) {
    return (long) requireNonNullElse(manifest.addedFilesCount(), 0)
        + requireNonNullElse(manifest.existingFilesCount(), 0);
  }

  /** Most of an entry is its stats, which are all its maps. */
  public static void forEachLiveWithoutStats(
      Table table, ManifestFile manifest, Consumer<ContentFile<?>> visitor) {
    forEachLive(table, manifest, column -> !column.type().isMapType(), visitor);
  }

  private static void forEachLive(
      Table table,
      ManifestFile manifest,
      Predicate<Types.NestedField> columns,
      Consumer<ContentFile<?>> visitor) {
    try (ManifestReader<? extends ContentFile<?>> reader =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, table.io(), table.specs())
            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      long live = 0;
      Iterator<? extends ContentFile<?>> files =
          reader
              .project(new Schema(reader.schema().columns().stream().filter(columns).toList()))
              .iterator();
      for (ContentFile<?> file = next(files); file != null; file = next(files)) {
        checkFixedPartitionValues(reader.spec().partitionType().fields(), file.partition());
        visitor.accept(file);
        live++;
      }
      // Avro takes a file that was cut short for a complete one with fewer entries.
      if (live < listedFiles(manifest)) {
        throw new IOException("it holds fewer files than the manifest list says");
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + manifest.path(), e);
    }
  }

  /** Null at the end. */
  private static @Nullable ContentFile<?> next(Iterator<? extends ContentFile<?>> files)
      throws IOException {
    try {
      return files.hasNext() ? files.next() : null;
    } catch (ClassCastException e) {
      throw new IOException("a field in it has another type than Iceberg's specification gives", e);
    } catch (AvroRuntimeException e) {
      throw new IOException(e);
    }
  }

  /** Iceberg's Java library takes the first byte of such a value for its length. Avro has none. */
  private static void checkFixedPartitionValues(
      List<Types.NestedField> fields, StructLike partition) throws IOException {
    for (int position = 0; position < fields.size(); position++) {
      if (fields.get(position).type() instanceof Types.FixedType fixed
          && partition.get(position, Object.class) instanceof ByteBuffer value
          && value.remaining() != fixed.length()) {
        throw new IOException(
            "Iceberg's Java library misreads its fixed partition values."
                + " Maintain the table with the engine that wrote it");
      }
    }
  }
}
