package io.sinter.engine.rewrite;

import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT;

import java.util.Map;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.PropertyUtil;

/** What one of Iceberg's own Parquet writers needs, and the properties that hold it to a share. */
public final class WriterMemory {
  /** A compressor, a Hadoop configuration and the buffer of the stream. */
  private static final long WRITER_BYTES = 512 << 10;

  private static final long COLUMN_BYTES = 32 << 10;
  private static final long MIN_ROW_GROUP_BYTES = 256 << 10;
  private static final long MIN_PAGE_BYTES = 8 << 10;

  /**
   * The writer counts open pages at their raw size, and its codec may be weaker than an input's.
   */
  private static final int GROWTH = 4;

  /** A dictionary takes several times its encoded size, and the writer does not count it. */
  private static final int DICTIONARY_OVERHEAD = 4;

  private final Map<String, String> properties;
  private final int columns;
  private final long fixedBytes;

  public WriterMemory(MergeTask task) {
    this.properties = task.table().properties();
    this.columns = Math.max(1, TypeUtil.getProjectedIds(task.schema()).size());
    long bloomFilters =
        PropertyUtil.propertiesWithPrefix(properties, PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX)
            .values()
            .stream()
            .filter(Boolean::parseBoolean)
            .count();
    this.fixedBytes =
        WRITER_BYTES
            + columns * COLUMN_BYTES
            + bloomFilters
                * setting(PARQUET_BLOOM_FILTER_MAX_BYTES, PARQUET_BLOOM_FILTER_MAX_BYTES_DEFAULT);
  }

  /**
   * For rows that took this much room in their inputs: a row group, and as much for dictionaries.
   */
  public long wanted(long inputBytes) {
    return fixedBytes
        + 2
            * Math.min(
                setting(PARQUET_ROW_GROUP_SIZE_BYTES, PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT),
                Math.max(MIN_ROW_GROUP_BYTES, GROWTH * inputBytes));
  }

  /** The table's sizes, lowered where they do not fit into {@code bytes}. */
  public Map<String, String> propertiesWithin(long bytes) {
    long rowGroup = Math.max(MIN_ROW_GROUP_BYTES, (bytes - fixedBytes) / 2);
    long page = Math.max(MIN_PAGE_BYTES, rowGroup / DICTIONARY_OVERHEAD / columns);
    return Map.ofEntries(
        atMost(rowGroup, PARQUET_ROW_GROUP_SIZE_BYTES, PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT),
        atMost(page, PARQUET_PAGE_SIZE_BYTES, PARQUET_PAGE_SIZE_BYTES_DEFAULT),
        atMost(page, PARQUET_DICT_SIZE_BYTES, PARQUET_DICT_SIZE_BYTES_DEFAULT));
  }

  private Map.Entry<String, String> atMost(long limit, String key, long otherwise) {
    return Map.entry(key, String.valueOf(Math.min(limit, setting(key, otherwise))));
  }

  private long setting(String key, long otherwise) {
    return PropertyUtil.propertyAsLong(properties, key, otherwise);
  }
}
