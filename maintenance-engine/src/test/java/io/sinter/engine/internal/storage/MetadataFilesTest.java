package io.sinter.engine.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetadataFilesTest {
  @TempDir Path folder;

  @Test
  void smallFileThatExpandsBeyondTheLimitIsRefused() throws IOException {
    Path file = folder.resolve("1.gz.metadata.json");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(("{\"location\":\"/t\"" + " ".repeat(1 << 20) + "}").getBytes(UTF_8));
    }

    assertThat(MetadataFiles.readJson(new LocalIO(), file.toString()).path("location").asText())
        .isEqualTo("/t");
    assertThatThrownBy(() -> MetadataFiles.readJson(new LocalIO(), file.toString(), 1 << 20))
        .hasMessageContaining(file.toString())
        .cause()
        .hasMessageContaining("1.0MB of JSON");
  }

  @Test
  void fileThatLacksItsLastBraceIsDamaged() throws IOException {
    Path file = Files.writeString(folder.resolve("1.metadata.json"), "{\"location\":\"/t\"");

    assertThatThrownBy(() -> MetadataFiles.readJson(new LocalIO(), file.toString()))
        .isInstanceOf(UncheckedIOException.class);
  }
}
