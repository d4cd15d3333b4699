package io.sinter.engine.internal.readable;

import static java.util.stream.Collectors.toSet;

import io.sinter.engine.internal.publish.RunContext;
import io.sinter.engine.internal.storage.FrozenTable;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;

/** What one update of a view needs from its host. */
record ViewContext(RunContext host) {
  void checkpoint() {
    host.progress().checkpoint();
  }

  /** Which of its rows a key deletes would tell a table's owner about another table's values. */
  void requireOwnFiles(FrozenTable table, Stream<? extends ContentFile<?>> files) {
    host.ownership()
        .findForeignFiles(table, files.map(ContentFile::location).collect(toSet()))
        .forEach(
            (location, reason) -> {
              throw new IllegalStateException(
                  "Sinter does not read %s, because %s.".formatted(location, reason));
            });
  }
}
