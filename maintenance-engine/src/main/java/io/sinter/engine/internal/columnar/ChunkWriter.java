package io.sinter.engine.internal.columnar;

import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/**
 * Encodes batches as the pages of one column chunk. It gives up its dictionary when that grows too
 * large, or if the first page shows that it will save nothing.
 */
final class ChunkWriter {
  private final LeafColumn leaf;
  private final WriteSettings settings;
  private final MergeThreads threads;
  private final PageCompressor compressor;
  private final PageLimits limits;
  private final DictionaryForecast forecast;
  private final int dictionaryBytes;
  private final MergeMemory shares;
  private final boolean keepsStatistics;
  private final Statistics<?> chunkStatistics;
  private final PageBuffer page;
  private ValueVector values;
  private final OutputDictionary dictionary;
  private final @Nullable FloatMetrics floats;
  private final ByteArrayBuilder encoded = new ByteArrayBuilder();
  private final Deque<EncodedChunk.Page> pages = new ArrayDeque<>();
  private final List<EncodedChunk.Page> unsettled = new ArrayList<>();
  private @Nullable BloomFilter bloomFilter;
  private boolean indexing = true;
  private int mostEntries = DictionaryForecast.NO_LIMIT;
  private boolean beginsInRow;
  private int[] ids = new int[0];
  private boolean[] used = new boolean[0];

  /** The dictionary entries that finished pages refer to. */
  private int entriesInUse;

  private long finishedBytes;
  private long finishedRawBytes;

  ChunkWriter(
      LeafColumn leaf,
      WriteSettings settings,
      MergeMemory shares,
      MergeThreads threads,
      PageCompressor compressor,
      long expectedRows) {
    this.compressor = compressor;
    this.leaf = leaf;
    this.settings = settings;
    this.threads = threads;
    this.limits = new PageLimits(settings, shares);
    this.shares = shares;
    this.dictionaryBytes = Math.min(settings.dictionaryBytes, shares.columnBytes());
    this.forecast = new DictionaryForecast(leaf, settings, dictionaryBytes, expectedRows);
    this.keepsStatistics = settings.keepsStatistics(leaf);
    this.chunkStatistics = Statistics.createStats(leaf.type());
    this.page = new PageBuffer(leaf);
    this.values = new ValueVector(leaf);
    this.dictionary = new OutputDictionary(leaf);
    this.floats = leaf.isFloatingPoint() ? new FloatMetrics(leaf) : null;
    if (!settings.usesDictionary(leaf)) {
      abandonDictionary();
    }
  }

  void write(ColumnBatch batch) {
    if (tryFollowStoredPage(batch)) {
      return;
    }
    int value = 0;
    for (int entry = 0; entry < batch.entries; ) {
      boolean inRow = leaf.maxRepetition() > 0 && batch.repetitions[entry] != 0;
      if (limits.mustEnd(page, inRow)) {
        finishPage(inRow);
      }
      int end = endOfRows(batch, entry, limits.rowsLeft(page));
      long room = limits.bytesLeft(page);
      int count = valuesIn(batch, entry, end);
      long bytes = plainBytes(batch, value, value + count);
      while (bytes > room && end - entry > 1) {
        end = (entry + end) / 2;
        count = valuesIn(batch, entry, end);
        bytes = plainBytes(batch, value, value + count);
      }
      if (indexing && count == 1 && bytes > dictionaryBytes) {
        abandonDictionary();
      }
      int offset = page.present;
      page.add(batch, entry, end, count);
      page.plainBytes += bytes;
      addValues(batch, value, value + count, offset);
      if (batch.storedPage != null) {
        compressor.merge(batch.storedPage, limits.fillOf(batch.storedPage), end - entry);
      }
      entry = end;
      value += count;
      if (leaf.maxRepetition() == 0 && limits.isOversized(page)) {
        finishPage(false);
      }
    }
  }

  /** Waits for pages that other threads are compressing, so that the sizes below count them. */
  void awaitCompression() {
    unsettled.forEach(each -> finishedBytes += each.awaitCompression());
    unsettled.clear();
  }

  /** What the finished pages will take in the file. */
  long finishedBytes() {
    return finishedBytes;
  }

  /** The open page and the dictionary, before compression. */
  long openBytes() {
    long idBytes = (long) page.present * RleDecoder.widthOf(dictionary.entries().count) / Byte.SIZE;
    return dictionary.plainBytes() + page.bytes() + (indexing ? idBytes - page.plainBytes : 0);
  }

  /** All that was written, before compression. */
  long rawBytes() {
    return finishedRawBytes + openBytes();
  }

  /** What {@link #openBytes} would take in the file, found by compressing them. */
  long measureOpenBytes() {
    encoded.size = 0;
    page.writeRepetitions(encoded, false);
    page.writeDefinitions(encoded, false);
    if (indexing) {
      RleEncoder.encode(ids, page.present, idWidth(), encoded);
    } else {
      values.writePlain(leaf, encoded);
    }
    dictionary.entries().writePlain(leaf, encoded);
    int bytes =
        Compression.compress(settings.codec, settings.level, encoded.array, 0, encoded.size).length;
    releaseEncoded(false);
    return bytes;
  }

  long heldBytes() {
    return finishedBytes
        + (long) EncodedChunk.Page.HELD_BYTES * pages.size()
        + page.heldBytes()
        + values.heldBytes()
        + dictionary.heldBytes()
        + encoded.array.length
        + (long) Integer.BYTES * ids.length
        + (bloomFilter == null ? 0 : bloomFilter.getBitsetSize());
  }

  @SuppressWarnings("deprecation") // Files with version 1 pages name their dictionaries so.
  EncodedChunk finish() {
    finishPage(false);
    awaitCompression();
    DictionaryPage dictionaryPage = null;
    if (entriesInUse > 0) {
      encoded.size = 0;
      dictionary.entries().writePlain(leaf, encoded);
      byte[] body =
          Compression.compress(settings.codec, settings.level, encoded.array, 0, encoded.size);
      dictionaryPage =
          new DictionaryPage(
              BytesInput.from(body),
              encoded.size,
              entriesInUse,
              settings.pagesV2 ? Encoding.PLAIN : Encoding.PLAIN_DICTIONARY);
      finishedBytes += body.length;
      releaseEncoded(false);
    }
    finishedBytes += bloomFilter == null ? 0 : bloomFilter.getBitsetSize();
    return new EncodedChunk(leaf, dictionaryPage, pages, chunkStatistics, bloomFilter, floats);
  }

  /** Begins and ends a page where the input does, so that it may come out the same as that one. */
  private boolean tryFollowStoredPage(ColumnBatch batch) {
    StoredPage stored = batch.storedPage;
    if (stored == null || indexing || !compressor.follows(stored, limits.fillOf(stored))) {
      return false;
    }
    int before = stored.entries() - batch.entries - batch.leftInStoredPage;
    if (before == 0) {
      finishPage(false);
    } else if (before != page.entries) {
      return false;
    }
    page.add(batch, 0, batch.entries, batch.present);
    page.plainBytes += plainBytes(batch, 0, batch.present);
    values.addFrom(batch, 0, batch.present);
    if (batch.leftInStoredPage == 0) {
      finishPage(false, stored);
    }
    return true;
  }

  /** The end of the entries, from {@code from} on, that begin no more than {@code rows} rows. */
  private int endOfRows(ColumnBatch batch, int from, int rows) {
    if (leaf.maxRepetition() == 0 || rows >= batch.entries - from) {
      return from + Math.min(rows, batch.entries - from);
    }
    int end = from;
    for (int left = rows; end < batch.entries && (batch.repetitions[end] != 0 || left-- > 0); ) {
      end++;
    }
    return end;
  }

  private int valuesIn(ColumnBatch batch, int from, int to) {
    if (batch.isDense()) {
      return to - from;
    }
    return to - from == batch.entries
        ? batch.present
        : batch.countAtLevel(from, to, leaf.maxDefinition());
  }

  private long plainBytes(ColumnBatch batch, int from, int to) {
    if (leaf.width() > 0) {
      return (long) (to - from) * leaf.width();
    }
    int[] lengths = batch.values.lengths;
    long bytes = (long) (to - from) * Integer.BYTES;
    for (int value = from; value < to; value++) {
      bytes += lengths[batch.indexOf(value)];
    }
    return bytes;
  }

  private void addValues(ColumnBatch batch, int from, int to, int offset) {
    if (!indexing) {
      values.addFrom(batch, from, to);
      return;
    }
    ids = IntArrays.grow(ids, offset + to - from);
    dictionary.encode(batch, from, to, ids, offset);
    if (dictionary.plainBytes() > dictionaryBytes
        || dictionary.heldBytes() > shares.dictionaryHeldBytes()) {
      abandonDictionary();
    }
  }

  private void abandonDictionary() {
    indexing = false;
    values.clear();
    values.addEntries(dictionary.entries(), ids, 0, page.present);
    ids = new int[0];
    dictionary.seal(entriesInUse);
    // A chunk that is all in its dictionary needs no filter: readers look there.
    if (settings.wantsBloomFilter(leaf)) {
      bloomFilter = settings.newBloomFilter(leaf, shares.bloomFilterBytes());
      addToBloomFilter(dictionary.entries());
    }
  }

  private void finishPage(boolean endsInRow) {
    finishPage(endsInRow, null);
  }

  @SuppressWarnings("deprecation") // Files with version 1 pages name their dictionaries so.
  private void finishPage(boolean endsInRow, @Nullable StoredPage stored) {
    if (page.entries == 0) {
      return;
    }
    boolean wholeRows = !beginsInRow && !endsInRow;
    boolean isV2 = settings.pagesV2 && wholeRows;
    boolean oversized = limits.isOversized(page);
    beginsInRow = endsInRow;
    encoded.size = 0;
    page.writeRepetitions(encoded, !isV2);
    int repetitionsEnd = encoded.size;
    page.writeDefinitions(encoded, !isV2);
    int levelsEnd = encoded.size;
    Encoding encoding = settings.pagesV2 ? Encoding.RLE_DICTIONARY : Encoding.PLAIN_DICTIONARY;
    if (indexing) {
      writeIds();
    }
    if (!indexing) {
      encoding = Encoding.PLAIN;
      values.writePlain(leaf, encoded);
      addToBloomFilter(values);
    }
    List<BytesInput> levels =
        isV2 ? List.of(copy(0, repetitionsEnd), copy(repetitionsEnd, levelsEnd)) : List.of();
    int start = isV2 ? levelsEnd : 0;
    Statistics<?> statistics = statistics();
    if (oversized) {
      values = new ValueVector(leaf);
    }
    EncodedChunk.Page finished =
        new EncodedChunk.Page(
            page.entries,
            page.rows,
            wholeRows,
            page.entries - page.present,
            encoding,
            statistics,
            page.sizes(),
            levels,
            encoded.size - start,
            compress(start, stored, !oversized && threads.hasIdleThread()));
    pages.add(finished);
    finishedRawBytes += encoded.size;
    unsettled.add(finished);
    page.clear();
    values.clear();
    releaseEncoded(oversized);
  }

  /** Where memory caps the pages, a spare one for each column would crowd out the finished ones. */
  private void releaseEncoded(boolean oversized) {
    if (oversized || limits.isCappedByMemory()) {
      encoded.array = new byte[0];
      encoded.size = 0;
    }
  }

  private int idWidth() {
    return RleDecoder.widthOf(Math.max(0, dictionary.entries().count - 1));
  }

  private void writeIds() {
    int start = encoded.size;
    int width = idWidth();
    encoded.addByte(width);
    RleEncoder.encode(ids, page.present, width, encoded);
    if (pages.isEmpty()) {
      ByteCursor encodedIds = new ByteCursor(encoded.array, start, encoded.size - start);
      mostEntries = forecast.mostEntries(page, limits.isFull(page), ids, dictionary, encodedIds);
    }
    if (dictionary.entries().count > mostEntries || mostEntries == 0) {
      encoded.size = start;
      abandonDictionary();
    } else {
      entriesInUse = dictionary.entries().count;
      decodeIdsForStatistics();
    }
  }

  /** Puts the page's values into {@link #values}: each once, unless NaN has to be counted. */
  private void decodeIdsForStatistics() {
    int count = page.present;
    if (floats == null && (leaf.isBytes() || entriesInUse < count)) {
      used = used.length < entriesInUse ? new boolean[2 * entriesInUse] : used;
      for (int value = 0; value < count; value++) {
        used[ids[value]] = true;
      }
      count = 0;
      for (int id = 0; id < entriesInUse; id++) {
        if (used[id]) {
          used[id] = false;
          ids[count++] = id;
        }
      }
    }
    values.addEntries(dictionary.entries(), ids, 0, count);
  }

  private Statistics<?> statistics() {
    Statistics<?> statistics = Statistics.createStats(leaf.type());
    statistics.incrementNumNulls(page.entries - page.present);
    if (floats != null) {
      floats.addPage(values, page.entries, statistics);
    } else if (keepsStatistics) {
      PageBounds.update(statistics, leaf, values, settings.boundBytes);
    }
    if (!keepsStatistics) {
      return Statistics.getBuilderForReading(leaf.type()).build();
    }
    chunkStatistics.mergeStatistics(statistics);
    return leaf.width() == 0
        ? PageBounds.truncate(statistics, settings.indexTruncateLength)
        : statistics;
  }

  /** An idle thread takes the page, so that one heavy column does not hold up the rest. */
  private FutureTask<byte[]> compress(int start, @Nullable StoredPage stored, boolean handOver) {
    Callable<byte[]> work;
    if (stored != null && stored.hasBody(encoded)) {
      work = compressor.ofStored(stored, limits.fillOf(stored), encoded.array, encoded.size);
    } else {
      byte[] bytes = handOver ? encoded.copy() : encoded.array;
      work =
          indexing
              ? compressor.ofIds(bytes, start, encoded.size)
              : compressor.ofValues(bytes, start, encoded.size, page.entries);
      if (handOver) {
        return threads.start(work);
      }
    }
    FutureTask<byte[]> task = new FutureTask<>(work);
    task.run();
    return task;
  }

  private BytesInput copy(int from, int to) {
    return BytesInput.from(Arrays.copyOfRange(encoded.array, from, to));
  }

  /** Parquet hashes the plain encoding, so the bits of a float hash as an integer does. */
  private void addToBloomFilter(ValueVector added) {
    BloomFilter filter = bloomFilter;
    for (int index = 0; filter != null && index < added.count; index++) {
      if (leaf.isBytes()) {
        filter.insertHash(
            filter.hash(
                Binary.fromReusedByteArray(
                    added.data.array, added.starts[index], added.lengths[index])));
      } else {
        long number = added.numbers[index];
        filter.insertHash(
            leaf.width() == Long.BYTES ? filter.hash(number) : filter.hash((int) number));
      }
    }
  }
}
