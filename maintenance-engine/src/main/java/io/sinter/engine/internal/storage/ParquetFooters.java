package io.sinter.engine.internal.storage;

import java.io.IOException;
import java.io.InputStream;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.apache.parquet.format.EncryptionAlgorithm;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;
import shaded.parquet.org.apache.thrift.TConfiguration;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.protocol.TField;
import shaded.parquet.org.apache.thrift.protocol.TProtocol;
import shaded.parquet.org.apache.thrift.protocol.TProtocolUtil;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/**
 * Parses Parquet footers. A parsed footer takes several times its size, so the row groups of a
 * large one are read from storage each time that they are iterated, and are never all in memory.
 */
public final class ParquetFooters {
  /** About how much larger a footer is once it is parsed. */
  public static final int PARSED_GROWTH = 8;

  private static final int BLOCK_BYTES = 1 << 20;

  /** Thrift's types, whose own constants parquet-java does not ship. */
  private static final byte STOP = 0;

  private static final byte STRING = 11;
  private static final byte STRUCT = 12;
  private static final byte LIST = 15;

  /** Reads part of a footer, counted from its first byte. */
  public interface Ranges {
    InputStream read(int offset, int length);
  }

  private final Ranges ranges;
  private final int length;
  private final Function<Exception, RuntimeException> invalid;

  private ParquetFooters(Ranges ranges, int length, Function<Exception, RuntimeException> invalid) {
    this.ranges = ranges;
    this.length = length;
    this.invalid = invalid;
  }

  /**
   * Of a large footer it keeps the schema, the writer's name, the encryption and the row groups.
   *
   * @param invalid gives the failure for bytes that are no footer
   */
  public static FileMetaData read(
      Ranges ranges, int length, Function<Exception, RuntimeException> invalid) {
    if (isStreamed(length)) {
      return new ParquetFooters(ranges, length, invalid).readOutline();
    }
    InputStream bytes = ranges.read(0, length);
    try {
      return Util.readFileMetaData(bytes, length);
    } catch (IOException | RuntimeException e) {
      throw invalid.apply(e);
    }
  }

  private static boolean isStreamed(int length) {
    return length > BLOCK_BYTES;
  }

  private FileMetaData readOutline() {
    FileMetaData footer = new FileMetaData();
    Parser parser = new Parser();
    parser.parse(
        in -> {
          in.readStructBegin();
          for (TField field = in.readFieldBegin();
              field.type != STOP;
              field = in.readFieldBegin()) {
            readField(in, field, footer);
          }
          footer.validate();
        });
    return footer;
  }

  private void readField(TProtocol in, TField field, FileMetaData footer) throws TException {
    if (is(field, FileMetaData._Fields.SCHEMA, LIST)) {
      footer.setSchema(new ArrayList<>());
      for (int left = in.readListBegin().size; left > 0; left--) {
        SchemaElement element = new SchemaElement();
        element.read(in);
        footer.addToSchema(element);
      }
    } else if (is(field, FileMetaData._Fields.ROW_GROUPS, LIST)) {
      footer.setRow_groups(new RowGroups(in.readListBegin().size));
      for (int left = footer.getRow_groupsSize(); left > 0; left--) {
        TProtocolUtil.skip(in, STRUCT);
      }
    } else if (is(field, FileMetaData._Fields.CREATED_BY, STRING)) {
      footer.setCreated_by(in.readString());
    } else if (is(field, FileMetaData._Fields.ENCRYPTION_ALGORITHM, STRUCT)) {
      footer.setEncryption_algorithm(new EncryptionAlgorithm());
      footer.getEncryption_algorithm().read(in);
    } else {
      TProtocolUtil.skip(in, field.type);
    }
  }

  private static boolean is(TField field, FileMetaData._Fields name, byte type) {
    return field.id == name.getThriftFieldId() && field.type == type;
  }

  private interface Step {
    void on(TProtocol in) throws TException;
  }

  /** One pass over the footer. */
  private final class Parser extends InputStream {
    private @Nullable TProtocol protocol;
    private byte[] block = new byte[0];
    private int position;
    private int fetched;
    private boolean fetching;

    void parse(Step step) {
      try {
        if (protocol == null) {
          TConfiguration limits =
              new TConfiguration(length, length, TConfiguration.DEFAULT_RECURSION_DEPTH);
          protocol = new TCompactProtocol(new TIOStreamTransport(limits, this));
        }
        step.on(protocol);
      } catch (RuntimeException e) {
        throw fetching ? e : invalid.apply(e);
      } catch (TException e) {
        throw invalid.apply(e);
      }
    }

    @Override
    public int read() throws IOException {
      return hasBytes() ? block[position++] & 0xff : -1;
    }

    @Override
    public int read(byte[] target, int offset, int wanted) throws IOException {
      if (!hasBytes()) {
        return -1;
      }
      int count = Math.min(wanted, block.length - position);
      System.arraycopy(block, position, target, offset, count);
      position += count;
      return count;
    }

    private boolean hasBytes() throws IOException {
      if (position == block.length && fetched < length) {
        fetching = true;
        block = ranges.read(fetched, Math.min(BLOCK_BYTES, length - fetched)).readAllBytes();
        fetching = false;
        fetched += block.length;
        position = 0;
      }
      return position < block.length;
    }
  }

  private final class RowGroups extends AbstractList<RowGroup> {
    private final int size;

    RowGroups(int size) {
      this.size = size;
    }

    @Override
    public int size() {
      return size;
    }

    @Override
    public RowGroup get(int index) {
      return stream().skip(index).findFirst().orElseThrow(IndexOutOfBoundsException::new);
    }

    @Override
    public Iterator<RowGroup> iterator() {
      Parser parser = new Parser();
      parser.parse(
          in -> {
            in.readStructBegin();
            for (TField field = in.readFieldBegin();
                !is(field, FileMetaData._Fields.ROW_GROUPS, LIST);
                field = in.readFieldBegin()) {
              TProtocolUtil.skip(in, field.type);
            }
            in.readListBegin();
          });
      return new Iterator<>() {
        private int next;

        @Override
        public boolean hasNext() {
          return next < size;
        }

        @Override
        public RowGroup next() {
          if (next++ >= size) {
            throw new NoSuchElementException();
          }
          RowGroup group = new RowGroup();
          parser.parse(group::read);
          return group;
        }
      };
    }
  }
}
