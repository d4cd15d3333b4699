package io.sinter.engine.refusal;

import org.apache.iceberg.ContentFile;
import org.jspecify.annotations.Nullable;

/** What a file holds keeps Sinter from rewriting it, so reading it again would not help. */
public final class RefusedFileException extends RuntimeException {
  private final transient ContentFile<?> file;
  private final RefusedFile.Cause refusalCause;

  public RefusedFileException(
      ContentFile<?> file, RefusedFile.Cause cause, String message, @Nullable Throwable origin) {
    super(message, origin);
    this.file = file;
    this.refusalCause = cause;
  }

  public ContentFile<?> file() {
    return file;
  }

  public RefusedFile.Cause refusalCause() {
    return refusalCause;
  }
}
