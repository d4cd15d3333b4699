package io.sinter.engine.internal.rewrite;

import java.util.Locale;

/**
 * A data or delete file that Sinter will not rewrite.
 *
 * @param reason sentences for people, which name the file and, where one is at fault, the column
 * @param basis a digest of the file's manifest entry and of how the table reads it. The refusal
 *     lapses when that changes
 * @param revision what the storage said of the file's length and age, which tells a repaired file
 *     from the one that was refused
 */
public record RefusedFile(
    String location, Cause cause, String reason, String basis, String revision) {

  /** Why a file is refused. The names are stored, and served as JSON. */
  public enum Cause {
    /** A column is stored in a type that has no exact conversion to the table's. */
    TYPE,
    /** A value does not fit its column. */
    VALUE,
    /** A stored column disagrees with the partition value in the manifest. */
    PARTITION,
    /** Readers would disagree on a row's partition in the current spec. Only Full is affected. */
    TRANSFORM,
    /** It uses a codec or another feature that Sinter cannot read, or its columns have no ids. */
    UNSUPPORTED,
    /** It breaks its format, fails a checksum, or contradicts its manifest. */
    DAMAGED,
    /** Storage says that it does not exist. */
    MISSING,
    /** It is another table's, or lies outside the storage roots. Sinter has not read it. */
    FOREIGN;

    /** Whether the table's readers are hurt too, and not just its maintenance. */
    public boolean needsRepair() {
      return this == DAMAGED || this == MISSING;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
