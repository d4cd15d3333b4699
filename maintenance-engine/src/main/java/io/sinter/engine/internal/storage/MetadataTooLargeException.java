package io.sinter.engine.internal.storage;

import java.util.Locale;
import org.apache.iceberg.exceptions.RESTException;

/** A catalog's answer was not parsed, because its metadata would not fit in memory. */
public final class MetadataTooLargeException extends RESTException {
  final long jsonBytes;

  MetadataTooLargeException(String table, long jsonBytes, long needed, long room) {
    super(
        "The metadata of %s has %s of JSON and needs about %s of memory, but only %s is allowed, since one table or commit may use a third of metadata-memory. Raise metadata-memory or the heap, or remove old snapshots and schemas with an engine",
        table, megabytes(jsonBytes), megabytes(needed), megabytes(room));
    this.jsonBytes = jsonBytes;
  }

  static String megabytes(long bytes) {
    return String.format(Locale.ROOT, "%.1fMB", bytes / 1048576.0);
  }
}
