package io.sinter.engine.internal.columnar;

import io.sinter.engine.internal.storage.MemoryBudget;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.parquet.format.RowGroup;

/**
 * Reads a file by its own schema, whatever the table's is and whatever a manifest says of it. Each
 * method gives the number of rows, and throws {@link RefusedFileException} if the content is at
 * fault.
 */
public record PageScan(FileIO io, MemoryBudget budget, Runnable checkpoint) {
  private static final int WINDOW_BYTES = 4 << 20;
  private static final long USUAL_BYTES = 32 << 20;
  private static final int FOOTER_BYTES = 64 << 10;
  private static final int SYNC_BYTES = 16;

  /** Reads the footer, or of an Avro file the headers of its blocks. */
  public long countRows(String location, FileFormat format, long bytes) {
    return scan(standIn(location, format, bytes), false);
  }

  /** Decodes every value of every column, and checks the checksums that the file has. */
  public long readAllPages(String location, FileFormat format, long bytes) {
    return scan(standIn(location, format, bytes), true);
  }

  /** Readers accept any number of rows from a delete file that is listed with none. */
  private static ContentFile<?> standIn(String location, FileFormat format, long bytes) {
    return FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
        .ofPositionDeletes()
        .withPath(location)
        .withFormat(format)
        .withFileSizeInBytes(bytes)
        .withRecordCount(0)
        .build();
  }

  /** Reads the footer, or of an Avro file the header. */
  StoredField readSchema(ContentFile<?> file) {
    return withMemory(
        file,
        false,
        limits ->
            switch (file.format()) {
              case PARQUET ->
                  ParquetSchemaReader.read(
                      ParquetInput.open(io, file, limits).footer().getSchema());
              case AVRO -> readSchema(file, AvroRowDecoder::new);
              case ORC -> readSchema(file, OrcRowDecoder::new);
              default -> throw BadInputException.unsupported("it has the format " + file.format());
            });
  }

  private StoredField readSchema(ContentFile<?> file, RowDecoder.Opener format) {
    try (FailureTrackingStream stream = new FailureTrackingStream(io, file)) {
      try {
        RowDecoder decoder = format.open(stream, file.fileSizeInBytes());
        try (Closeable open = decoder::close) {
          return decoder.schema();
        }
      } catch (IOException | RuntimeException e) {
        throw stream.classifyFailure(e);
      }
    }
  }

  private long scan(ContentFile<?> file, boolean pages) {
    return withMemory(
        file,
        pages,
        limits ->
            switch (file.format()) {
              case PARQUET -> scanParquet(ParquetInput.open(io, file, limits), pages);
              case AVRO, ORC -> scanRows(file, limits, pages);
              default -> throw BadInputException.unsupported("it has the format " + file.format());
            });
  }

  /** Reads again with more memory for as long as that may help. */
  private <T> T withMemory(ContentFile<?> file, boolean pages, Function<ReadLimits, T> read) {
    long wanted = pages ? Math.min(USUAL_BYTES, 8 * file.fileSizeInBytes()) : FOOTER_BYTES;
    while (true) {
      try (MemoryBudget.Lease lease = budget.reserve(wanted, checkpoint);
          ReadLimits limits = limits(lease, pages)) {
        return read.apply(limits);
      } catch (RuntimeException e) {
        long tried = wanted;
        wanted =
            MemoryExceededException.behind(e)
                .flatMap(exceeded -> exceeded.bytesAfter(tried))
                .orElseThrow(() -> BadInputException.withFile(file, e));
      }
    }
  }

  private ReadLimits limits(MemoryBudget.Lease lease, boolean pages) {
    Path folder = Path.of(System.getProperty("java.io.tmpdir"));
    return new ReadLimits(
        Runnable::run,
        pages ? WINDOW_BYTES : FOOTER_BYTES,
        WINDOW_BYTES,
        new ReadMemory(lease.bytes(), budget, lease::tryGrow, folder),
        null);
  }

  private long scanParquet(ParquetInput input, boolean pages) {
    List<StoredField.Column> columns = pages ? columnsOf(input) : List.of();
    long rows = 0;
    for (RowGroup group : input.footer().getRow_groups()) {
      rows += group.getNum_rows();
      if (group.getNum_rows() > 0) {
        ToLongFunction<StoredField.Column> stored =
            column ->
                group.getColumns().get(column.index()).getMeta_data().getTotal_compressed_size();
        for (List<StoredField.Column> slice : slices(columns, stored, WINDOW_BYTES)) {
          decode(new ParquetRowGroup(input, group, 0, unmapped(slice)), slice.size());
        }
      }
    }
    return rows;
  }

  private static List<StoredField.Column> columnsOf(ParquetInput input) {
    StoredField schema = ParquetSchemaReader.read(input.footer().getSchema());
    if (!input.hasColumns(schema.columnCount())) {
      throw new BadInputException("a row group does not have the columns of the schema");
    }
    return schema.columns();
  }

  private void decode(InputRowGroup group, int columns) {
    ColumnBatch batch = ColumnBatch.ofThread();
    try {
      for (int column = 0; column < columns; column++) {
        EntrySource entries = group.open(column, null);
        for (int done = 0; entries.next(batch, group.rows() - done); done += batch.rows) {
          checkpoint.run();
        }
        entries.finish();
      }
    } finally {
      batch.forgetValues();
    }
  }

  private long scanRows(ContentFile<?> file, ReadLimits limits, boolean pages) {
    try (FailureTrackingStream stream = new FailureTrackingStream(io, file)) {
      try {
        return file.format() == FileFormat.AVRO
            ? scanAvro(stream, file.fileSizeInBytes(), limits, pages)
            : scanOrc(stream, file.fileSizeInBytes(), limits, pages);
      } catch (CancellationException e) {
        throw e;
      } catch (IOException | RuntimeException e) {
        throw stream.classifyFailure(e);
      }
    }
  }

  private long scanAvro(SeekableInputStream stream, long bytes, ReadLimits limits, boolean pages)
      throws IOException {
    long rows = countAvroRows(stream, bytes);
    if (pages) {
      stream.seek(0);
      decode(new AvroRowDecoder(stream, bytes), List.of(), rows, limits);
    }
    return rows;
  }

  /** Avro's own reader takes a block that runs past the end for the end of the file. */
  private long countAvroRows(SeekableInputStream stream, long bytes) throws IOException {
    BinaryDecoder in = DecoderFactory.get().directBinaryDecoder(stream, null);
    byte[] magic = new byte[DataFileConstants.MAGIC.length];
    in.readFixed(magic);
    if (!Arrays.equals(magic, DataFileConstants.MAGIC)) {
      throw new BadInputException("it does not begin with Avro's magic number");
    }
    for (long entries = in.readMapStart(); entries > 0; entries = in.mapNext()) {
      for (long part = 0; part < 2 * entries; part++) {
        skip(stream, in.readLong(), bytes);
      }
    }
    byte[] sync = new byte[SYNC_BYTES];
    in.readFixed(sync);
    long rows = 0;
    for (byte[] end = new byte[SYNC_BYTES]; stream.getPos() < bytes; checkpoint.run()) {
      long count = in.readLong();
      skip(stream, in.readLong(), bytes);
      in.readFixed(end);
      if (count < 0 || !Arrays.equals(end, sync)) {
        throw new BadInputException("one of its blocks is not valid");
      }
      rows += count;
    }
    return rows;
  }

  private static void skip(SeekableInputStream stream, long length, long bytes) throws IOException {
    if (length < 0 || length > bytes - stream.getPos() - SYNC_BYTES) {
      throw new BadInputException("it ends in the middle of a block");
    }
    stream.seek(stream.getPos() + length);
  }

  private long scanOrc(SeekableInputStream stream, long bytes, ReadLimits limits, boolean pages)
      throws IOException {
    if (bytes == 0) {
      // ORC's library takes it for a file with no rows.
      throw new BadInputException("it is empty");
    }
    OrcRowDecoder decoder = new OrcRowDecoder(stream, bytes);
    try (Closeable open = decoder::close) {
      List<StoredField.Column> columns = decoder.schema().columns();
      List<RowDecoder.FieldCost> fields = pages ? decoder.fieldCosts() : List.of();
      for (List<RowDecoder.FieldCost> slice :
          slices(fields, RowDecoder.FieldCost::bytes, limits.memory().bytes() / 2)) {
        long held = slice.stream().mapToLong(RowDecoder.FieldCost::bytes).sum();
        limits.memory().require("a field's part of a stripe", held, held);
        decoder.rewind();
        List<StoredField.Column> kept =
            columns.subList(slice.get(0).first(), slice.get(slice.size() - 1).end());
        decode(decoder, unmapped(kept), decoder.rows(), limits);
      }
      return decoder.rows();
    }
  }

  private void decode(RowDecoder decoder, List<ColumnMapping> kept, long rows, ReadLimits limits)
      throws IOException {
    long found = 0;
    for (boolean more = true; more; checkpoint.run()) {
      RowShredder sink = new RowShredder(decoder.schema().columnCount(), kept, limits);
      while (sink.bytes() < WINDOW_BYTES / 4 && (more = decoder.readRow(sink))) {
        found++;
      }
    }
    if (found != rows) {
      throw new BadInputException("it claims " + rows + " rows, and holds " + found);
    }
  }

  private static List<ColumnMapping> unmapped(List<StoredField.Column> columns) {
    return columns.stream().<ColumnMapping>map(ColumnMapping.Unmapped::new).toList();
  }

  /** Neighbours that are read together. One that exceeds the limit is read alone. */
  private static <T> List<List<T>> slices(List<T> all, ToLongFunction<T> bytes, long limit) {
    List<List<T>> slices = new ArrayList<>();
    long held = 0;
    for (T next : all) {
      held += bytes.applyAsLong(next);
      if (slices.isEmpty() || held > limit) {
        slices.add(new ArrayList<>());
        held = bytes.applyAsLong(next);
      }
      slices.get(slices.size() - 1).add(next);
    }
    return slices;
  }
}
