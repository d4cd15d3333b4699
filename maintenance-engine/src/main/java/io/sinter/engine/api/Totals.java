package io.sinter.engine.api;

import java.util.Collection;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.util.ScanTaskUtil;

/** Files and bytes, by kind. A deletion vector counts as one position-delete file. */
public record Totals(
    long dataFiles,
    long dataBytes,
    long positionDeleteFiles,
    long positionDeleteBytes,
    long equalityDeleteFiles,
    long equalityDeleteBytes) {
  public static final Totals NONE = new Totals(0, 0, 0, 0, 0, 0);

  public static Totals of(Collection<? extends ContentFile<?>> files) {
    return files.stream().map(Totals::of).reduce(NONE, Totals::plus);
  }

  public static Totals of(ContentFile<?> file) {
    long bytes = ScanTaskUtil.contentSizeInBytes(file);
    return switch (file.content()) {
      case POSITION_DELETES -> new Totals(0, 0, 1, bytes, 0, 0);
      case EQUALITY_DELETES -> new Totals(0, 0, 0, 0, 1, bytes);
      default -> new Totals(1, bytes, 0, 0, 0, 0);
    };
  }

  public Totals plus(Totals other) {
    return new Totals(
        dataFiles + other.dataFiles,
        dataBytes + other.dataBytes,
        positionDeleteFiles + other.positionDeleteFiles,
        positionDeleteBytes + other.positionDeleteBytes,
        equalityDeleteFiles + other.equalityDeleteFiles,
        equalityDeleteBytes + other.equalityDeleteBytes);
  }

  public long deleteFiles() {
    return positionDeleteFiles + equalityDeleteFiles;
  }

  public long bytes() {
    return dataBytes + positionDeleteBytes + equalityDeleteBytes;
  }
}
