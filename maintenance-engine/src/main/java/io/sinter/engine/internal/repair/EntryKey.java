package io.sinter.engine.internal.repair;

import static java.util.Objects.requireNonNullElse;

import io.sinter.engine.api.SizedFile;
import io.sinter.engine.internal.files.FileId;
import io.sinter.engine.internal.storage.Locations;
import it.unimi.dsi.fastutil.HashCommon;
import org.apache.iceberg.ContentFile;

/** What an entry says of a file. Snapshots before and after a repair list one path differently. */
record EntryKey(FileId file, long bytes, long rows) {
  static EntryKey of(ContentFile<?> entry) {
    return new EntryKey(FileId.of(entry), entry.fileSizeInBytes(), entry.recordCount());
  }

  static EntryKey of(SizedFile file) {
    return new EntryKey(new FileId(file.location(), null), file.bytes(), 0);
  }

  /** For sets that may have all files of a table. */
  long hash() {
    long hash = HashCommon.murmurHash3(Locations.hash(file.location()) + bytes);
    return HashCommon.murmurHash3(hash + rows) + requireNonNullElse(file.offset(), 0L);
  }
}
