package io.sinter.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;

/**
 * Looks for a text in files, as someone who had the disk would: in their bytes, and in every page
 * of Parquet, block of Avro and stream of gzip after decompression, whether or not a row uses it.
 */
public final class ValueSearch {
  private ValueSearch() {}

  /** The files in or below the path that have the text as it is, URL-encoded or in Base64. */
  public static List<Path> find(Path root, String text) {
    List<String> forms = new ArrayList<>(List.of(text, URLEncoder.encode(text, UTF_8)));
    forms.add(Base64.getEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8)));
    try (Stream<Path> paths = Files.walk(root)) {
      return paths
          .filter(Files::isRegularFile)
          .filter(file -> forms.stream().anyMatch((file + contents(file))::contains))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String contents(Path file) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    try {
      byte[] bytes = Files.readAllBytes(file);
      all.write(bytes);
      String start = new String(bytes, 0, Math.min(4, bytes.length), ISO_8859_1);
      if (start.equals("PAR1")) {
        addPages(file, all);
      } else if (start.startsWith("Obj")) {
        addBlocks(bytes, all);
      } else if (start.startsWith("\u001f\u008b")) {
        new GZIPInputStream(new ByteArrayInputStream(bytes)).transferTo(all);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return all.toString(ISO_8859_1);
  }

  private static void addPages(Path file, ByteArrayOutputStream all) throws IOException {
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
      for (PageReadStore group; (group = reader.readNextRowGroup()) != null; ) {
        for (ColumnDescriptor column : reader.getFileMetaData().getSchema().getColumns()) {
          PageReader pages = group.getPageReader(column);
          DictionaryPage dictionary = pages.readDictionaryPage();
          if (dictionary != null) {
            dictionary.getBytes().writeAllTo(all);
          }
          // The cast fails for a page of version 2, whose encodings would hide a text.
          for (DataPage page; (page = pages.readPage()) != null; ) {
            ((DataPageV1) page).getBytes().writeAllTo(all);
          }
        }
      }
    }
  }

  private static void addBlocks(byte[] bytes, ByteArrayOutputStream all) throws IOException {
    try (DataFileStream<Object> blocks =
        new DataFileStream<>(new ByteArrayInputStream(bytes), new GenericDatumReader<>())) {
      while (blocks.hasNext()) {
        all.write(ByteBuffers.toByteArray(blocks.nextBlock()));
      }
    }
  }
}
