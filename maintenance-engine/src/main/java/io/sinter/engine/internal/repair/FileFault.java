package io.sinter.engine.internal.repair;

import io.sinter.engine.internal.reachable.DamagedManifestException;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFileException;
import io.sinter.engine.internal.storage.Causes;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.regex.Pattern;

/**
 * What is wrong with a file, or with an entry that lists it.
 *
 * @param text follows the file's location in a sentence
 * @param bytes the file's real size, where the entry is at fault
 * @param rows likewise its real row count
 */
public record FileFault(Kind kind, String text, long bytes, long rows) {
  static final FileFault MISSING = of(Kind.MISSING, "is missing");

  /** The names are served as JSON. */
  public enum Kind {
    /** Storage says that there is no such file. */
    MISSING,
    /** Its size differs from the recorded one, and its content was not read. */
    SIZE,
    /** It is whole, and its entry has a wrong size or row count. */
    ENTRY,
    /** It breaks its format, or fails a checksum. */
    DAMAGED,
    /** It is whole, but not the file that its entry describes. */
    OVERWRITTEN,
    /** Nothing is known of it: it is forbidden or archived, or storage has failed. */
    UNREADABLE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static FileFault of(Kind kind, String text) {
    return new FileFault(kind, text, -1, -1);
  }

  /** The fault that a failure to read the file shows. */
  static FileFault of(String location, RuntimeException failure) {
    if (failure instanceof CancellationException) {
      throw failure;
    }
    RefusedFile.Cause cause =
        failure instanceof RefusedFileException refusal ? refusal.refusalCause() : null;
    if (cause == RefusedFile.Cause.MISSING || Causes.isNotFound(failure)) {
      return MISSING;
    }
    String problem =
        Causes.describe(failure)
            .replaceAll("Cannot (read|rewrite) " + Pattern.quote(location) + ": ", "")
            .replaceFirst("\\.$", "");
    return failure instanceof DamagedManifestException || cause == RefusedFile.Cause.DAMAGED
        ? of(Kind.DAMAGED, "is damaged: " + problem)
        : of(Kind.UNREADABLE, "cannot be read: " + problem);
  }

  /** Whether the file's rows, as they were committed, are beyond reach. */
  boolean isLoss() {
    return kind == Kind.MISSING || kind == Kind.DAMAGED || kind == Kind.OVERWRITTEN;
  }
}
