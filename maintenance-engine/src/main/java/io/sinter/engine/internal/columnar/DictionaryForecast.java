package io.sinter.engine.internal.columnar;

/**
 * Judges by a chunk's first page whether its dictionary will make it smaller.
 *
 * @param maxBytes the most that the dictionary may take
 * @param expectedRows of the whole chunk
 */
record DictionaryForecast(
    LeafColumn leaf, WriteSettings settings, int maxBytes, long expectedRows) {
  static final int NO_LIMIT = Integer.MAX_VALUE;

  /** A smaller dictionary costs little, and readers filter by it. */
  private static final int MANY_ENTRIES = 1000;

  /** A dictionary that outgrows the estimate by more than this has proved it wrong. */
  private static final double MARGIN = 1.25;

  /** One page is a small sample, so a forecast must promise this much. */
  private static final double MIN_SAVING = 0.1;

  /** How many entries the dictionary may come to have. Zero if it should go at once. */
  int mostEntries(
      PageBuffer page,
      boolean isFull,
      int[] ids,
      OutputDictionary dictionary,
      ByteCursor encodedIds) {
    ValueVector entries = dictionary.entries();
    boolean savesNow = encodedIds.remaining() + dictionary.plainBytes() < page.plainBytes;
    if (!isFull || entries.count < MANY_ENTRIES) {
      return savesNow ? NO_LIMIT : 0;
    } else if (savesNow) {
      // Keys in their order compress far better than their ids do.
      int idBytes = compressedBytes(encodedIds.array, encodedIds.position, encodedIds.remaining());
      return idBytes < compressedPlainBytes(page, ids, entries) ? NO_LIMIT : 0;
    }
    double distinct = DistinctValues.estimate(ids, page.present).orElse(0);
    if (distinct == 0 || MARGIN * distinct * dictionary.plainBytes() / entries.count > maxBytes) {
      return 0;
    }
    double values = expectedRows * (double) page.present / Math.max(1, page.rows);
    double valueBytes = compressedPlainBytes(page, ids, entries) / (double) page.present;
    double idBytes = RleDecoder.widthOf((int) distinct) / (double) Byte.SIZE;
    return values * idBytes + distinct * valueBytes < (1 - MIN_SAVING) * values * valueBytes
        ? (int) (MARGIN * distinct)
        : 0;
  }

  private int compressedPlainBytes(PageBuffer page, int[] ids, ValueVector entries) {
    ValueVector values = new ValueVector(leaf);
    values.addEntries(entries, ids, 0, page.present);
    ByteArrayBuilder plain = new ByteArrayBuilder();
    values.writePlain(leaf, plain);
    return compressedBytes(plain.array, 0, plain.size);
  }

  private int compressedBytes(byte[] bytes, int start, int length) {
    return Compression.compress(settings.codec, settings.level, bytes, start, start + length)
        .length;
  }
}
