package io.sinter.engine.internal.storage;

/** A file exists and may be read, but storage has moved it to a tier that serves no reads. */
final class ArchivedFileException extends IllegalStateException {
  ArchivedFileException(String location) {
    super(
        "Cannot read %s: it is archived. Restore it, and keep the table's files out of the rule that archives them."
            .formatted(location));
  }
}
