package io.sinter.engine.internal.rewrite;

import org.apache.iceberg.ContentFile;
import org.jspecify.annotations.Nullable;

/** What a file holds keeps Sinter from rewriting it, so reading it again would not help. */
public final class RefusedFileException extends RuntimeException {
  private final transient ContentFile<?> file;
  private final RefusedFile.Cause refusalCause;

  /** {@code problem} speaks of the file as "it". */
  public RefusedFileException(
      ContentFile<?> file, RefusedFile.Cause cause, String problem, @Nullable Throwable origin) {
    super(
        "Cannot %s %s: %s."
            .formatted(cause.needsRepair() ? "read" : "rewrite", file.location(), problem),
        origin);
    this.file = file;
    this.refusalCause = cause;
  }

  public static RefusedFileException missing(ContentFile<?> file) {
    return new RefusedFileException(file, RefusedFile.Cause.MISSING, "it does not exist", null);
  }

  public ContentFile<?> file() {
    return file;
  }

  public RefusedFile.Cause refusalCause() {
    return refusalCause;
  }
}
