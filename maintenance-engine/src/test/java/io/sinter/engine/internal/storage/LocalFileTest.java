package io.sinter.engine.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalFileTest {
  @Test
  void fileThatIsSyncedInPartsIsWhole(@TempDir Path folder) throws IOException {
    Random random = new Random(1);
    byte[] bytes = new byte[20 << 20];
    random.nextBytes(bytes);
    Path path = folder.resolve("large");

    try (OutputStream out = new LocalFile(path.toString()).create()) {
      for (int done = 0; done < bytes.length; ) {
        int length = Math.min(bytes.length - done, 1 << random.nextInt(20));
        out.write(bytes, done, length);
        done += length;
      }
    }

    assertThat(path).hasBinaryContent(bytes);
  }
}
