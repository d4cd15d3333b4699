package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;

import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** Decodes column chunks of one type into batches, one chunk after another, in the same buffers. */
final class ChunkReader implements EntrySource {
  private static final RleDecoder NO_NUMBERS = new RleDecoder(ByteCursor.empty(), 0);

  private final LeafColumn leaf;
  private final ValueDecoder decoder;
  private final int[] repetitionsAhead;
  private final ByteArrayBuilder pageBuffer = new ByteArrayBuilder();
  private @Nullable ChunkStream stream;
  private @Nullable ValueVector dictionary;
  private RleDecoder repetitions = NO_NUMBERS;
  private RleDecoder definitions = NO_NUMBERS;
  private @Nullable RleDecoder ids;
  private long leftInChunk;
  private int leftInPage;
  private int aheadStart;
  private int aheadEnd;

  ChunkReader(LeafColumn leaf) {
    this.leaf = leaf;
    this.decoder = new ValueDecoder(leaf);
    this.repetitionsAhead = new int[leaf.maxRepetition() > 0 ? ColumnBatch.CAPACITY : 0];
  }

  LeafColumn leaf() {
    return leaf;
  }

  void open(ChunkStream chunk) {
    stream = chunk;
    dictionary = null;
    leftInChunk = chunk.chunk().getNum_values();
    leftInPage = 0;
    aheadStart = 0;
    aheadEnd = 0;
    if (leaf.maxRepetition() > 0 && hasEntries() && repetitionsAhead[aheadStart] != 0) {
      throw new BadInputException("the column " + leaf.name() + " begins in the middle of a row");
    }
  }

  @Override
  public void finish() {
    if (leftInChunk != 0 || leftInPage != 0) {
      throw new BadInputException(
          "the column " + leaf.name() + " holds more rows than its row group");
    }
    stream = null;
    dictionary = null;
  }

  @Override
  public boolean next(ColumnBatch batch, int maxRows) {
    boolean repeated = leaf.maxRepetition() > 0;
    if (maxRows == 0 && !(repeated && hasEntries() && repetitionsAhead[aheadStart] != 0)) {
      return false;
    } else if (!hasEntries()) {
      throw new BadInputException(
          "the column " + leaf.name() + " holds fewer rows than its row group");
    }
    int most = Math.min(leftInPage, ids == null ? decoder.maxCount() : ColumnBatch.CAPACITY);
    if (repeated) {
      takeRepetitions(batch, Math.min(most, aheadEnd - aheadStart), maxRows);
    } else {
      batch.entries = Math.min(most, maxRows);
      batch.rows = batch.entries;
    }
    leftInPage -= batch.entries;
    readDefinitions(batch);
    readValues(batch);
    return true;
  }

  private boolean hasEntries() {
    while (leftInPage == 0 && leftInChunk > 0) {
      readPage(requireNonNull(stream));
    }
    if (leaf.maxRepetition() > 0 && aheadStart == aheadEnd) {
      aheadStart = 0;
      aheadEnd = Math.min(leftInPage, repetitionsAhead.length);
      repetitions.read(repetitionsAhead, 0, aheadEnd);
      checkRange(repetitionsAhead, aheadEnd, leaf.maxRepetition(), "repetition level");
    }
    return leftInPage > 0;
  }

  private void takeRepetitions(ColumnBatch batch, int most, int maxRows) {
    int rows = 0;
    int entries = 0;
    for (; entries < most; entries++) {
      int level = repetitionsAhead[aheadStart + entries];
      if (level == 0) {
        if (rows == maxRows) {
          break;
        }
        rows++;
      }
      batch.repetitions[entries] = level;
    }
    aheadStart += entries;
    batch.entries = entries;
    batch.rows = rows;
  }

  private void readDefinitions(ColumnBatch batch) {
    int max = leaf.maxDefinition();
    if (max == 0 || definitions.skipRun(max, batch.entries)) {
      batch.present = batch.entries;
    } else {
      definitions.read(batch.definitions, 0, batch.entries);
      checkRange(batch.definitions, batch.entries, max, "definition level");
      batch.present = batch.countAtLevel(0, batch.entries, max);
    }
  }

  private void readValues(ColumnBatch batch) {
    batch.indexed = ids != null;
    if (ids == null) {
      batch.values = decoder.read(batch.present);
    } else {
      batch.values = requireNonNull(dictionary);
      ids.read(batch.ids, 0, batch.present);
      checkRange(batch.ids, batch.present, batch.values.count - 1, "dictionary id");
    }
  }

  private void readPage(ChunkStream chunk) {
    PageHeader header = chunk.takeHeader();
    ByteCursor page = chunk.take(header.compressedBytes);
    header.validate(page, chunk, leaf);
    CompressionCodec codec = chunk.chunk().getCodec();
    if (header.type == PageType.DICTIONARY_PAGE) {
      if (dictionary != null
          || (header.encoding() != Encoding.PLAIN
              && header.encoding() != Encoding.PLAIN_DICTIONARY)) {
        throw new BadInputException(
            "the column " + leaf.name() + " has a dictionary that is not valid");
      }
      ByteArrayBuilder buffer = leaf.isBytes() ? new ByteArrayBuilder() : pageBuffer;
      dictionary =
          ValueDecoder.dictionary(
              leaf, decompress(codec, page, header.uncompressedBytes, buffer), header.entries);
    } else if (header.type == PageType.DATA_PAGE) {
      ByteCursor body = decompress(codec, page, header.uncompressedBytes, pageBuffer);
      repetitions = v1Levels(body, header.repetitionEncoding, header.entries, leaf.maxRepetition());
      definitions = v1Levels(body, header.definitionEncoding, header.entries, leaf.maxDefinition());
      openValues(header, body);
    } else if (header.type == PageType.DATA_PAGE_V2) {
      repetitions = levels(page, header.repetitionBytes, leaf.maxRepetition());
      definitions = levels(page, header.definitionBytes, leaf.maxDefinition());
      int length = header.uncompressedBytes - header.repetitionBytes - header.definitionBytes;
      openValues(header, header.compressed ? decompress(codec, page, length, pageBuffer) : page);
    }
  }

  private void openValues(PageHeader header, ByteCursor body) {
    if (header.entries < 0 || header.entries > leftInChunk) {
      throw new BadInputException(
          "a page of " + leaf.name() + " claims " + header.entries + " values");
    }
    leftInPage = header.entries;
    leftInChunk -= header.entries;
    Encoding encoding = header.encoding();
    if (body.remaining() == 0
        || (encoding != Encoding.RLE_DICTIONARY && encoding != Encoding.PLAIN_DICTIONARY)) {
      ids = null;
      decoder.open(encoding, body, header.entries);
    } else if (dictionary == null) {
      throw new BadInputException("the column " + leaf.name() + " lacks its dictionary");
    } else {
      ids = new RleDecoder(body, body.readByte());
    }
  }

  private RleDecoder v1Levels(ByteCursor page, int encoding, int entries, int maximum) {
    if (maximum == 0) {
      return NO_NUMBERS;
    } else if (encoding == Encoding.RLE.getValue()) {
      return levels(page, page.readInt(), maximum);
    } else if (encoding == Encoding.BIT_PACKED.getValue()) {
      return RleDecoder.ofBitPacked(page, entries, RleDecoder.widthOf(maximum));
    }
    throw new BadInputException("a page of " + leaf.name() + " has levels in an unknown encoding");
  }

  private static RleDecoder levels(ByteCursor page, int length, int maximum) {
    return new RleDecoder(page.slice(length), RleDecoder.widthOf(maximum));
  }

  private static ByteCursor decompress(
      CompressionCodec codec, ByteCursor page, int length, ByteArrayBuilder buffer) {
    if (length < 0) {
      throw new BadInputException("a page is shorter than its levels");
    } else if (codec == CompressionCodec.UNCOMPRESSED) {
      return page;
    } else if (length == 0) {
      return ByteCursor.empty();
    }
    // The spare word lets bit unpacking read whole words up to the end.
    byte[] target = buffer.reserve(length + Long.BYTES);
    Compression.decompress(codec, page, target, length);
    return new ByteCursor(target, 0, length);
  }

  private void checkRange(int[] numbers, int count, int maximum, String what) {
    int signs = 0;
    for (int index = 0; index < count; index++) {
      signs |= numbers[index] | (maximum - numbers[index]);
    }
    if (signs < 0) {
      throw new BadInputException(
          "a page of " + leaf.name() + " holds a " + what + " out of range");
    }
  }
}
