package io.sinter.engine.internal.foreign;

import static io.sinter.engine.api.RunType.FULL;
import static io.sinter.engine.api.RunType.LITE;
import static io.sinter.engine.internal.foreign.Schemas.field;
import static io.sinter.engine.internal.foreign.Schemas.list;
import static io.sinter.engine.internal.foreign.Schemas.struct;
import static io.sinter.engine.internal.foreign.Schemas.type;
import static org.apache.iceberg.FileFormat.PARQUET;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.RunType;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A file whose footer is wrong or incomplete is an ordinary file, as long as PyArrow reads it. */
class WrongFootersIT {
  @RegisterExtension static final ImportFixture IMPORTS = new ImportFixture();

  private static final int ROWS = 300;
  private static final Schema SCHEMA =
      Schemas.withId(
          field("word", "string"), field("count", "long"), field("tags", list(type("int"))));
  private static final List<Group> CONTENT =
      ExampleFiles.randomRows(
          ExampleFiles.schema(
              """
              optional binary word (STRING) = 2;
              optional int64 count = 3;
              optional group tags (LIST) = 4 { repeated group list { optional int32 element = 5; } }
              """),
          ROWS);

  enum Flaw {
    DICTIONARY_OFFSET_MISSING,
    DICTIONARY_OFFSET_ZERO,
    DICTIONARY_OFFSET_ZERO_WITHOUT_DICTIONARY,
    DATA_OFFSET_AT_THE_DICTIONARY,
    CHUNK_AND_ROW_GROUP_OFFSETS_ZERO,
    CHUNK_SIZE_WITHOUT_DICTIONARY_HEADER,
    CHUNK_SIZE_TOO_LARGE,
    UNCOMPRESSED_SIZES_ZERO,
    UNCOMPRESSED_SIZES_AS_COMPRESSED,
    ENCODINGS_MISSING,
    FILE_ROW_COUNT_ZERO,
    WRITER_AND_LOGICAL_TYPES_MISSING,
    STATISTICS_MISSING,
    NULL_COUNTS_MISSING,
    NULL_COUNTS_ZERO,
    BOUNDS_TOO_NARROW,
    BOUNDS_SWAPPED;

    void applyTo(FileMetaData footer) {
      List<ColumnMetaData> chunks =
          FooterEditor.chunks(footer).map(ColumnChunk::getMeta_data).toList();
      List<ColumnMetaData> withDictionary =
          chunks.stream().filter(ColumnMetaData::isSetDictionary_page_offset).toList();
      switch (this) {
        case DICTIONARY_OFFSET_MISSING ->
            withDictionary.forEach(chunk -> startAtDictionary(chunk).unsetDictionary_page_offset());
        case DICTIONARY_OFFSET_ZERO ->
            withDictionary.forEach(chunk -> startAtDictionary(chunk).setDictionary_page_offset(0));
        case DICTIONARY_OFFSET_ZERO_WITHOUT_DICTIONARY ->
            chunks.stream()
                .filter(chunk -> !chunk.isSetDictionary_page_offset())
                .forEach(chunk -> chunk.setDictionary_page_offset(0));
        case DATA_OFFSET_AT_THE_DICTIONARY -> withDictionary.forEach(Flaw::startAtDictionary);
        case CHUNK_AND_ROW_GROUP_OFFSETS_ZERO -> {
          FooterEditor.chunks(footer).forEach(chunk -> chunk.setFile_offset(0));
          footer.getRow_groups().forEach(group -> group.setFile_offset(0));
        }
        case CHUNK_SIZE_WITHOUT_DICTIONARY_HEADER -> {
          // Readers allow for this in files of the versions that did it. No header is shorter.
          footer.setCreated_by("parquet-mr version 1.2.8");
          withDictionary.forEach(chunk -> chunk.total_compressed_size -= 13);
        }
        case CHUNK_SIZE_TOO_LARGE -> chunks.forEach(chunk -> chunk.total_compressed_size += 50);
        case UNCOMPRESSED_SIZES_ZERO -> {
          chunks.forEach(chunk -> chunk.setTotal_uncompressed_size(0));
          footer.getRow_groups().forEach(group -> group.setTotal_byte_size(0));
        }
        case UNCOMPRESSED_SIZES_AS_COMPRESSED ->
            chunks.forEach(chunk -> chunk.setTotal_uncompressed_size(chunk.total_compressed_size));
        case ENCODINGS_MISSING ->
            chunks.forEach(chunk -> chunk.setEncodings(List.of()).unsetEncoding_stats());
        case FILE_ROW_COUNT_ZERO -> footer.setNum_rows(0);
        case WRITER_AND_LOGICAL_TYPES_MISSING -> {
          footer.unsetCreated_by();
          footer.unsetColumn_orders();
          footer.getSchema().forEach(SchemaElement::unsetLogicalType);
        }
        case STATISTICS_MISSING -> chunks.forEach(ColumnMetaData::unsetStatistics);
        case NULL_COUNTS_MISSING -> chunks.forEach(chunk -> chunk.statistics.unsetNull_count());
        case NULL_COUNTS_ZERO -> chunks.forEach(chunk -> chunk.statistics.setNull_count(0));
        case BOUNDS_TOO_NARROW ->
            chunks.forEach(
                chunk ->
                    setBounds(
                        chunk, chunk.statistics.getMin_value(), chunk.statistics.getMin_value()));
        case BOUNDS_SWAPPED ->
            chunks.forEach(
                chunk ->
                    setBounds(
                        chunk, chunk.statistics.getMax_value(), chunk.statistics.getMin_value()));
      }
    }

    private static ColumnMetaData startAtDictionary(ColumnMetaData chunk) {
      return chunk.setData_page_offset(chunk.getDictionary_page_offset());
    }

    private static void setBounds(ColumnMetaData chunk, byte[] min, byte[] max) {
      chunk.statistics.setMin_value(min).setMax_value(max).setMin(min).setMax(max);
    }
  }

  @ParameterizedTest
  @EnumSource
  void fullKeepsTheRows(Flaw flaw) throws IOException {
    assertKept(FULL, flaw, table());
  }

  @ParameterizedTest
  @EnumSource
  void liteCopiesNoFlawIntoItsOutput(Flaw flaw) throws IOException {
    assertKept(LITE, flaw, tableThatCopies());
  }

  @Test
  void liteWouldCopyTheseFilesIfTheyWereSound() throws IOException {
    Outcome outcome = tableThatCopies().register(List.of(soundFile(), soundFile())).run(LITE);

    assertThat(outcome.inputBytesByPath()).containsKey("copied");
  }

  /** PyIceberg copies the footer's statistics into the manifest, so the two agree. */
  @ParameterizedTest
  @EnumSource(names = {"NULL_COUNTS_ZERO", "BOUNDS_TOO_NARROW"})
  void fullKeepsTheRowsWhenTheManifestRepeatsTheFlaw(Flaw flaw) throws IOException {
    ImportedTable table = table().addFiles(flawedFile(flaw), flawedFile(flaw));

    table.assertKeepsRows(FULL);
  }

  /** With tiny pages, PyArrow also writes an empty page, which parquet-java cannot read. */
  @ParameterizedTest
  @ValueSource(ints = {1 << 20, 1})
  void nullCountThatPyArrowGetsWrongIsNoReasonToFail(int pageBytes) {
    String path = IMPORTS.newPath(PARQUET);
    Map<String, ?> options = Map.of("data_page_size", pageBytes, "write_batch_size", 1);
    IMPORTS.python().call("sparse_lists.write", path, options);
    ImportedTable table =
        IMPORTS.table(Schemas.withId(field("points", list(struct(field("x", "int"))))));

    table.withNameMapping().register(List.of(path)).assertKeepsRows(FULL);
  }

  private static void assertKept(RunType type, Flaw flaw, ImportedTable table) throws IOException {
    List<String> rows = IMPORTS.rowsOf(soundFile(), soundFile());
    table.register(List.of(flawedFile(flaw), flawedFile(flaw)));
    assertThat(table.rows()).as("what PyArrow reads in spite of the flaw").isEqualTo(rows);

    table.assertRewritesTo(type, rows);
  }

  private static ImportedTable table(String... properties) {
    return IMPORTS.table(SCHEMA, properties);
  }

  private static ImportedTable tableThatCopies() {
    return table(PARQUET_COMPRESSION, "gzip", PARQUET_ROW_GROUP_SIZE_BYTES, "2048");
  }

  private static String flawedFile(Flaw flaw) throws IOException {
    String path = soundFile();
    FooterEditor.edit(path, flaw::applyTo);
    return path;
  }

  private static String soundFile() throws IOException {
    return ExampleFiles.write(
        IMPORTS.newPath(PARQUET),
        CONTENT,
        writer ->
            writer
                .withCompressionCodec(CompressionCodecName.GZIP)
                .withRowGroupRowCountLimit(ROWS / 2));
  }
}
