package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;

import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** Decodes column chunks of one type into batches, one chunk after another, in the same buffers. */
final class ChunkReader implements EntrySource {
  private static final RleDecoder NO_NUMBERS = new RleDecoder(ByteCursor.empty(), 0);

  /** A page up to this size is always read whole. */
  private static final int SMALL_PAGE_BYTES = PageStream.HELD_BYTES;

  private final LeafColumn leaf;
  private final ValueDecoder decoder;
  private final int[] repetitionsAhead;
  private final ByteArrayBuilder pageBuffer = new ByteArrayBuilder();
  private @Nullable ChunkStream stream;
  private @Nullable ValueVector dictionary;
  private RleDecoder repetitions = NO_NUMBERS;
  private RleDecoder definitions = NO_NUMBERS;
  private @Nullable RleDecoder ids;
  private @Nullable StoredPage storedPage;
  private ValueSource values;
  private @Nullable PageStream streamedPage;
  private @Nullable SpilledDictionary spilledDictionary;

  /**
   * What the chunk's largest page so far and its dictionary count for in the {@link ReadMemory}.
   */
  private long pageBytes;

  private long dictionaryBytes;
  private double shareOfMemory;
  private long leftInChunk;
  private int leftInPage;
  private int aheadStart;
  private int aheadEnd;

  ChunkReader(LeafColumn leaf) {
    this.leaf = leaf;
    this.decoder = new ValueDecoder(leaf);
    this.values = decoder;
    this.repetitionsAhead = new int[leaf.maxRepetition() > 0 ? ColumnBatch.CAPACITY : 0];
  }

  /** What the arrays of a batch's values take. */
  static long vectorBytes(ColumnMetaData chunk) {
    return Long.BYTES * Math.max(0, Math.min(ColumnBatch.CAPACITY, chunk.getNum_values()));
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
    endStreamedPage();
    if (spilledDictionary != null) {
      spilledDictionary.close();
      spilledDictionary = null;
    }
    ReadMemory memory = requireNonNull(stream).memory();
    long held = pageBytes + dictionaryBytes;
    memory.hold(-held, "a column");
    shareOfMemory = Math.max(held, pageBuffer.array.length) / (double) memory.bytes();
    pageBytes = 0;
    dictionaryBytes = 0;
    stream = null;
    storedPage = null;
    dictionary = null;
  }

  @Override
  public boolean isWorthKeeping(int columns) {
    return shareOfMemory * columns <= 1;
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
    int most = Math.min(leftInPage, ids == null ? values.maxCount() : ColumnBatch.CAPACITY);
    if (repeated) {
      takeRepetitions(batch, Math.min(most, aheadEnd - aheadStart), maxRows);
    } else {
      batch.entries = Math.min(most, maxRows);
      batch.rows = batch.entries;
    }
    leftInPage -= batch.entries;
    batch.storedPage = storedPage;
    batch.leftInStoredPage = leftInPage;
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
      batch.values = values.read(batch.present);
    } else {
      batch.values = requireNonNull(dictionary);
      ids.read(batch.ids, 0, batch.present);
      checkRange(batch.ids, batch.present, batch.values.count - 1, "dictionary id");
    }
  }

  private void readPage(ChunkStream chunk) {
    endStreamedPage();
    storedPage = null;
    PageHeader header = chunk.takeHeader();
    header.checkSizes(chunk, leaf);
    if (header.type == PageType.DICTIONARY_PAGE
        && (dictionary != null
            || spilledDictionary != null
            || (header.encoding() != Encoding.PLAIN
                && header.encoding() != Encoding.PLAIN_DICTIONARY))) {
      throw new BadInputException(
          "the column " + leaf.name() + " has a dictionary that is not valid");
    } else if (needsStreaming(header, chunk)) {
      streamPage(header, chunk);
      return;
    }
    hold(header, chunk);
    ByteCursor page = header.takePage(chunk, leaf);
    CompressionCodec codec = chunk.chunk().getCodec();
    if (header.type == PageType.DICTIONARY_PAGE) {
      ByteArrayBuilder buffer = leaf.isBytes() ? new ByteArrayBuilder() : pageBuffer;
      dictionary =
          ValueDecoder.dictionary(
              leaf, decompress(codec, page, header.uncompressedBytes, buffer), header.entries);
    } else if (header.type == PageType.DATA_PAGE) {
      ByteCursor body = decompress(codec, page, header.uncompressedBytes, pageBuffer);
      if (header.encoding() == Encoding.PLAIN && leaf.maxRepetition() == 0) {
        storedPage = StoredPage.of(codec, page, body, header.entries);
      }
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

  private boolean needsStreaming(PageHeader header, ChunkStream chunk) {
    long size = Math.max(header.uncompressedBytes, header.compressedBytes);
    ReadMemory memory = chunk.memory();
    if (size <= SMALL_PAGE_BYTES || memory.allows(memory.heldBytes() - pageBytes + 3.0 * size)) {
      return false;
    } else if (PageStream.canRead(header, chunk.chunk().getCodec(), leaf)) {
      return true;
    }
    memory.require("a page of the column " + leaf.name(), size, 2 * size + header.compressedBytes);
    return false;
  }

  private void hold(PageHeader header, ChunkStream chunk) {
    long size = header.uncompressedBytes;
    if (header.type == PageType.DICTIONARY_PAGE) {
      holdDictionary(size + Long.BYTES * Math.max(0, Math.min(header.entries, size)), chunk);
    } else {
      holdPage(size + header.compressedBytes + vectorBytes(chunk.chunk()), chunk);
    }
  }

  private void holdDictionary(long bytes, ChunkStream chunk) {
    dictionaryBytes = bytes;
    chunk.memory().hold(bytes, "a dictionary");
  }

  private void holdPage(long bytes, ChunkStream chunk) {
    if (bytes > pageBytes) {
      chunk.memory().hold(bytes - pageBytes, "a page");
      pageBytes = bytes;
    }
  }

  private void streamPage(PageHeader header, ChunkStream chunk) {
    holdPage(PageStream.HELD_BYTES, chunk);
    PageStream page = new PageStream(header, chunk, leaf);
    streamedPage = page;
    if (header.type == PageType.DICTIONARY_PAGE) {
      page.decompress(header.uncompressedBytes);
      spilledDictionary = new SpilledDictionary(page, header.entries, leaf, chunk.memory());
      holdDictionary(spilledDictionary.heldBytes(), chunk);
      return;
    } else if (header.type == PageType.DATA_PAGE) {
      page.decompress(header.uncompressedBytes);
      repetitions = streamedLevels(page, leaf.maxRepetition());
      definitions = streamedLevels(page, leaf.maxDefinition());
    } else {
      repetitions = levels(page.take(header.repetitionBytes), leaf.maxRepetition());
      definitions = levels(page.take(header.definitionBytes), leaf.maxDefinition());
      if (header.compressed) {
        page.decompress(header.uncompressedBytes - header.repetitionBytes - header.definitionBytes);
      }
    }
    openValues(header, ByteCursor.empty());
    values = new StreamedValues(page, leaf, chunk.memory());
  }

  private static RleDecoder streamedLevels(PageStream page, int maximum) {
    return maximum == 0 ? NO_NUMBERS : levels(page.take(page.readInt()), maximum);
  }

  private void endStreamedPage() {
    if (streamedPage != null) {
      streamedPage.finish();
      streamedPage = null;
    }
    values = decoder;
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
    } else if (spilledDictionary != null) {
      ids = null;
      values = spilledDictionary.valuesOf(new RleDecoder(body, body.readByte()));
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
    return levels(page.slice(length), maximum);
  }

  private static RleDecoder levels(ByteCursor encoded, int maximum) {
    return new RleDecoder(encoded, RleDecoder.widthOf(maximum));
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
