package io.sinter.engine.internal.foreign;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;

/** Reads and edits the footers of Parquet files, as Thrift. */
final class FooterEditor {
  /** The footer's length and the magic number. */
  private static final int TAIL = 8;

  private FooterEditor() {}

  static FileMetaData read(String path) {
    try {
      byte[] file = Files.readAllBytes(Path.of(path));
      return Util.readFileMetaData(new ByteArrayInputStream(file, start(file), file.length));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Replaces the file's footer. The edit must change something. */
  static void edit(String path, Consumer<FileMetaData> edit) throws IOException {
    FileMetaData footer = read(path);
    edit.accept(footer);
    if (footer.equals(read(path))) {
      throw new AssertionError("The edit left the footer of " + path + " as it was");
    }
    byte[] file = Files.readAllBytes(Path.of(path));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(file, 0, start(file));
    Util.writeFileMetaData(footer, out);
    out.write(ByteBuffer.allocate(4).order(LITTLE_ENDIAN).putInt(out.size() - start(file)).array());
    out.write(file, file.length - 4, 4);
    Files.write(Path.of(path), out.toByteArray());
  }

  static Stream<ColumnChunk> chunks(FileMetaData footer) {
    return footer.getRow_groups().stream().flatMap(group -> group.getColumns().stream());
  }

  private static int start(byte[] file) {
    int end = file.length - TAIL;
    return end - ByteBuffer.wrap(file).order(LITTLE_ENDIAN).getInt(end);
  }
}
