package io.sinter.engine.internal.deletes;

import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.ContentFile;

/** Reads the key columns of data and delete files, from any number of threads. */
public interface KeyReader {
  /** Gives the key of every row, in order. A block is only valid during the call that gets it. */
  void read(ContentFile<?> file, Consumer<KeyBlock> sink);

  /** What its user must reserve for it in the memory budget. */
  default long reservedBytes() {
    return 0;
  }

  /** A reader with more {@link #reservedBytes}, if that may avoid a failure of this one. */
  default Optional<KeyReader> withMoreMemory(RuntimeException failure) {
    return Optional.empty();
  }

  /** Does the work with this reader, and begins again with a larger one while that may help. */
  default void withEnoughMemory(Consumer<KeyReader> work) {
    for (KeyReader reader = this; ; ) {
      try {
        work.accept(reader);
        return;
      } catch (RuntimeException e) {
        reader = reader.withMoreMemory(e).orElseThrow(() -> e);
      }
    }
  }
}
