package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNullElse;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_ADAPTIVE_ENABLED;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_COLUMN_FPP_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_COLUMN_FPP_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_COLUMN_NDV_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_COLUMN_STATS_ENABLED_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION_LEVEL;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_VERSION;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_VERSION_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_TRACK_UNCOMPRESSED;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.values.bloomfilter.AdaptiveBlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/** What a table's {@code write.parquet.*} properties ask of its files. */
final class WriteSettings {
  private static final String DICTIONARY_ENABLED = "parquet.enable.dictionary";
  private static final String INDEX_TRUNCATE_LENGTH = "parquet.columnindex.truncate.length";

  /** The levels from -1 to 9 by Hadoop's names, which are all that Iceberg's Java writer takes. */
  private static final List<String> GZIP_LEVELS =
      List.of(
          "DEFAULT_COMPRESSION",
          "NO_COMPRESSION",
          "BEST_SPEED",
          "TWO",
          "THREE",
          "FOUR",
          "FIVE",
          "SIX",
          "SEVEN",
          "EIGHT",
          "BEST_COMPRESSION");

  private final Map<String, String> properties;
  private final Schema schema;
  private final long bloomFilters;

  final CompressionCodec codec;
  final OptionalInt level;
  final boolean pagesV2;
  final long rowGroupBytes;

  /** Whether {@link #rowGroupBytes} is the size before compression. */
  final boolean sizesUncompressed;

  final int pageBytes;
  final int pageRows;
  final int dictionaryBytes;
  final int indexTruncateLength;

  /** Longer bounds are shortened. A footer leaves them out, so only full metrics could use them. */
  final int boundBytes;

  /** {@code lz4} says which of the two codecs of that name is meant. */
  WriteSettings(Map<String, String> properties, Schema schema, Supplier<CompressionCodec> lz4) {
    this.properties = properties;
    this.schema = schema;
    this.bloomFilters =
        properties.keySet().stream()
            .filter(
                key ->
                    key.startsWith(PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX) && flag(key, false))
            .count();
    String name = properties.getOrDefault(PARQUET_COMPRESSION, PARQUET_COMPRESSION_DEFAULT);
    this.codec =
        switch (name.toLowerCase(Locale.ROOT)) {
          case "uncompressed", "none" -> CompressionCodec.UNCOMPRESSED;
          case "snappy" -> CompressionCodec.SNAPPY;
          case "gzip" -> CompressionCodec.GZIP;
          // Sinter has no Brotli encoder, and whatever reads Brotli reads zstd.
          case "zstd", "brotli" -> CompressionCodec.ZSTD;
          case "lz4" -> lz4.get();
          case "lz4_raw" -> CompressionCodec.LZ4_RAW;
          default -> throw invalid(PARQUET_COMPRESSION, name, "a codec that Sinter writes");
        };
    this.level =
        codec.name().equalsIgnoreCase(name)
            ? level(properties.get(PARQUET_COMPRESSION_LEVEL))
            : OptionalInt.empty();
    String version = properties.getOrDefault(PARQUET_PAGE_VERSION, PARQUET_PAGE_VERSION_DEFAULT);
    this.pagesV2 = version.equalsIgnoreCase("v2");
    if (!pagesV2 && !version.equalsIgnoreCase("v1")) {
      throw invalid(PARQUET_PAGE_VERSION, version, "v1 or v2");
    }
    this.sizesUncompressed = flag(PARQUET_ROW_GROUP_SIZE_TRACK_UNCOMPRESSED, false);
    this.rowGroupBytes =
        positiveInt(PARQUET_ROW_GROUP_SIZE_BYTES, PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT);
    this.pageBytes = positiveInt(PARQUET_PAGE_SIZE_BYTES, PARQUET_PAGE_SIZE_BYTES_DEFAULT);
    this.pageRows = positiveInt(PARQUET_PAGE_ROW_LIMIT, PARQUET_PAGE_ROW_LIMIT_DEFAULT);
    this.dictionaryBytes = positiveInt(PARQUET_DICT_SIZE_BYTES, PARQUET_DICT_SIZE_BYTES_DEFAULT);
    this.indexTruncateLength =
        positiveInt(INDEX_TRUNCATE_LENGTH, ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH);
    this.boundBytes = hasFullMetrics(properties) ? 1 << 20 : 8 << 10;
  }

  /** As in parquet-java, so that every reader of Iceberg's own files can read these. */
  boolean usesDictionary(LeafColumn leaf) {
    return leaf.kind() != PrimitiveTypeName.BOOLEAN
        && (pagesV2 || leaf.kind() != PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
        && flag(
            key(PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX, leaf), flag(DICTIONARY_ENABLED, true));
  }

  boolean keepsStatistics(LeafColumn leaf) {
    return flag(key(PARQUET_COLUMN_STATS_ENABLED_PREFIX, leaf), true);
  }

  boolean wantsBloomFilter(LeafColumn leaf) {
    return leaf.kind() != PrimitiveTypeName.BOOLEAN
        && flag(key(PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX, leaf), false);
  }

  /** The most that the filters of one row group take together. */
  long bloomFilterBytes() {
    return bloomFilters == 0 ? 0 : bloomFilters * maxBloomFilterBytes();
  }

  /** Where the table's filters would not fit into {@code sharedBytes} together, each is smaller. */
  BloomFilter newBloomFilter(LeafColumn leaf, long sharedBytes) {
    long share = Long.highestOneBit(Math.max(1 << 10, sharedBytes / Math.max(1, bloomFilters)));
    int maxBytes = (int) Math.min(share, maxBloomFilterBytes());
    double falsePositives =
        PropertyUtil.propertyAsDouble(
            properties,
            key(PARQUET_BLOOM_FILTER_COLUMN_FPP_PREFIX, leaf),
            PARQUET_BLOOM_FILTER_COLUMN_FPP_DEFAULT);
    Long distinct =
        PropertyUtil.propertyAsNullableLong(
            properties, key(PARQUET_BLOOM_FILTER_COLUMN_NDV_PREFIX, leaf));
    if (distinct != null) {
      return new BlockSplitBloomFilter(
          BlockSplitBloomFilter.optimalNumOfBits(distinct, falsePositives) / Byte.SIZE, maxBytes);
    } else if (flag(PARQUET_BLOOM_FILTER_ADAPTIVE_ENABLED, false)) {
      return new AdaptiveBlockSplitBloomFilter(
          maxBytes,
          ParquetProperties.DEFAULT_BLOOM_FILTER_CANDIDATES_NUMBER,
          falsePositives,
          leaf.descriptor());
    }
    return new BlockSplitBloomFilter(maxBytes, maxBytes);
  }

  private static boolean hasFullMetrics(Map<String, String> properties) {
    return properties.entrySet().stream()
        .filter(property -> property.getKey().startsWith("write.metadata.metrics."))
        .anyMatch(property -> property.getValue().equalsIgnoreCase("full"));
  }

  private int maxBloomFilterBytes() {
    return positiveInt(PARQUET_BLOOM_FILTER_MAX_BYTES, PARQUET_BLOOM_FILTER_MAX_BYTES_DEFAULT);
  }

  private String key(String prefix, LeafColumn leaf) {
    return prefix + requireNonNullElse(schema.findColumnName(leaf.fieldId()), leaf.name());
  }

  private boolean flag(String key, boolean otherwise) {
    return PropertyUtil.propertyAsBoolean(properties, key, otherwise);
  }

  private OptionalInt level(@Nullable String text) {
    if (text == null || (codec != CompressionCodec.ZSTD && codec != CompressionCodec.GZIP)) {
      return OptionalInt.empty();
    } else if (codec == CompressionCodec.GZIP && GZIP_LEVELS.contains(text)) {
      return OptionalInt.of(GZIP_LEVELS.indexOf(text) - 1);
    } else if (!text.matches(codec == CompressionCodec.GZIP ? "\\d" : "-?\\d{1,6}")) {
      throw invalid(PARQUET_COMPRESSION_LEVEL, text, "a level of that codec");
    }
    return OptionalInt.of(Integer.parseInt(text));
  }

  private int positiveInt(String key, int otherwise) {
    String text = properties.getOrDefault(key, String.valueOf(otherwise));
    if (!text.matches("0*[1-9]\\d{0,17}")) {
      throw invalid(key, text, "a whole number above zero");
    }
    return (int) Math.min(Long.parseLong(text), Integer.MAX_VALUE);
  }

  private static IllegalArgumentException invalid(String key, String text, String expected) {
    return new IllegalArgumentException(
        "Cannot read the table property %s: \"%s\" is not %s.".formatted(key, text, expected));
  }
}
