package io.sinter.engine.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.io.BulkDeletionFailureException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConfirmedDeletesIOTest {
  @Test
  void deleteThatTheStoreSwallowsFails(@TempDir Path folder) throws IOException {
    String held = Files.createFile(folder.resolve("held")).toString();
    String free = Files.createFile(folder.resolve("free")).toString();
    ConfirmedDeletesIO io =
        new ConfirmedDeletesIO(
            new LocalIO() {
              @Override
              public void deleteFile(String location) {
                if (!location.equals(held)) {
                  super.deleteFile(location);
                }
              }

              @Override
              public void deleteFiles(Iterable<String> locations) {
                locations.forEach(this::deleteFile);
              }
            });

    assertThatThrownBy(() -> io.deleteFiles(List.of(held, free)))
        .isInstanceOfSatisfying(
            BulkDeletionFailureException.class,
            failure -> assertThat(failure.numberFailedObjects()).isOne());
    assertThatThrownBy(() -> io.deleteFile(held)).hasMessageContainingAll(held, "still there");
    io.deleteFile(free);

    assertThat(Path.of(free)).doesNotExist();
  }
}
