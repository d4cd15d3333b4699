package io.sinter.cluster.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalFileKeysTest {
  @Test
  void everyWayToAFileGivesOneKey(@TempDir Path folder) throws IOException {
    Path file = Files.createFile(Files.createDirectories(folder.resolve("a/b")).resolve("f-1.x"));
    Files.createSymbolicLink(folder.resolve("near"), file.getParent());
    Files.createSymbolicLink(folder.resolve("other.x"), file);
    LocationKeys keys = new LocationKeys();

    assertThat(List.of("a/b/f-1.x", "near/f-1.x", "other.x", "near/../b/./f-1.x", "a//b/f-1.x/"))
        .flatMap(path -> List.of(folder + "/" + path, "file:" + folder + "/" + path))
        .map(keys::ofFile)
        .containsOnly(LocationKeys.ofFolder(folder.toString()) + "/a/b/f1x");
    assertThat(keys.ofFile(folder + "/near/gone")).endsWith("/a/b/gone");
    assertThat(keys.ofFile(folder + "/near/no\0name")).endsWith("/noname");
  }
}
