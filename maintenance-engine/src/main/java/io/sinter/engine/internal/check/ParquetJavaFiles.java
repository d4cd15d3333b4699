package io.sinter.engine.internal.check;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.brotli.dec.BrotliInputStream;

/** Opens a table's file with parquet-java's own reader, which needs to be told of Brotli. */
public final class ParquetJavaFiles {
  private ParquetJavaFiles() {}

  /** Its reader fails at a page that would decompress to more than {@code maxPageBytes}. */
  static ParquetFileReader open(FileIO io, DataFile file, long maxPageBytes) throws IOException {
    return open(io, file.location(), file.fileSizeInBytes(), maxPageBytes);
  }

  /** Whether its columns have field ids; empty if it is no whole Parquet file. */
  public static Optional<Boolean> hasFieldIds(FileIO io, String location, long bytes) {
    try (ParquetFileReader reader = open(io, location, bytes, 0)) {
      return Optional.of(ParquetSchemaUtil.hasIds(reader.getFileMetaData().getSchema()));
    } catch (IOException | RuntimeException e) {
      return Optional.empty();
    }
  }

  private static ParquetFileReader open(FileIO io, String location, long bytes, long maxPageBytes)
      throws IOException {
    PlainParquetConfiguration settings = new PlainParquetConfiguration();
    return ParquetFileReader.open(
        new Input(io, location, bytes),
        ParquetReadOptions.builder(settings)
            .withCodecFactory(new Codecs(settings, maxPageBytes))
            .build());
  }

  private record Input(FileIO io, String location, long bytes) implements InputFile {
    @Override
    public long getLength() {
      return bytes;
    }

    @Override
    public DelegatingSeekableInputStream newStream() {
      SeekableInputStream stream = io.newInputFile(location, bytes).newStream();
      return new DelegatingSeekableInputStream(stream) {
        @Override
        public long getPos() throws IOException {
          return stream.getPos();
        }

        @Override
        public void seek(long position) throws IOException {
          stream.seek(position);
        }
      };
    }
  }

  private static final class Codecs extends CodecFactory {
    private final long maxPageBytes;

    Codecs(PlainParquetConfiguration settings, long maxPageBytes) {
      super(settings, 0);
      this.maxPageBytes = maxPageBytes;
    }

    @Override
    @SuppressWarnings("deprecation") // The method to override is declared with this type.
    protected BytesDecompressor createDecompressor(CompressionCodecName codec) {
      BytesDecompressor own =
          codec == CompressionCodecName.BROTLI ? null : super.createDecompressor(codec);
      return new BytesDecompressor() {
        @Override
        public BytesInput decompress(BytesInput page, int length) throws IOException {
          if (length > maxPageBytes) {
            throw new IOException("a page has " + length + " bytes, more than there is room for");
          } else if (own != null) {
            return own.decompress(page, length);
          }
          try (InputStream stream = new BrotliInputStream(page.toInputStream())) {
            return BytesInput.from(stream.readNBytes(length));
          }
        }

        @Override
        public void decompress(ByteBuffer page, int size, ByteBuffer target, int length) {
          throw new UnsupportedOperationException("Only readers with direct buffers call this.");
        }

        @Override
        public void release() {
          if (own != null) {
            own.release();
          }
        }
      };
    }
  }
}
