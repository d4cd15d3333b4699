package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;

import io.sinter.engine.internal.rewrite.RefusedFile.Cause;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.storage.Causes;
import java.util.concurrent.CancellationException;
import org.apache.iceberg.ContentFile;

/** What a file holds keeps it from being read exactly. Whoever knows the file adds its name. */
final class BadInputException extends RuntimeException {
  private final Cause refusalCause;

  /** For a file that breaks its format. */
  BadInputException(String reason) {
    this(Cause.DAMAGED, reason);
  }

  BadInputException(String reason, Exception origin) {
    super(reason + " (" + origin.getMessage() + ")", origin);
    this.refusalCause = Cause.DAMAGED;
  }

  BadInputException(Cause cause, String reason) {
    super(reason);
    this.refusalCause = cause;
  }

  static BadInputException unsupported(String reason) {
    return new BadInputException(Cause.UNSUPPORTED, reason);
  }

  static BadInputException wrongRowCount(ContentFile<?> file, long rows) {
    return new BadInputException(
        "it holds " + rows + " rows, and its manifest says " + file.recordCount());
  }

  /**
   * The failure to give for a file. It is a refusal only if the file's content or absence is at
   * fault, and not the storage or this process.
   */
  static RuntimeException withFile(ContentFile<?> file, Exception failure) {
    if (failure instanceof CancellationException || failure instanceof RefusedFileException) {
      return (RuntimeException) failure;
    } else if (failure instanceof BadInputException bad) {
      return new RefusedFileException(
          file, bad.refusalCause, requireNonNull(bad.getMessage()), bad);
    }
    if (Causes.isNotFound(failure)) {
      return RefusedFileException.missing(file);
    }
    String prefix = "Cannot read " + file.location() + ": ";
    String problem = String.valueOf(failure.getMessage());
    return new IllegalStateException(
        problem.contains(prefix) ? problem.substring(problem.indexOf(prefix)) : prefix + problem,
        failure);
  }
}
