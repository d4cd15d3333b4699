package io.sinter.engine.internal.files;

import static java.util.stream.Collectors.toSet;

import java.util.Collection;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;

/** What tells files apart. Deletion vectors may share a location, so theirs includes the offset. */
public record FileId(String location, @Nullable Long offset) {
  public static FileId of(ContentFile<?> file) {
    return new FileId(
        file.location(), file instanceof DeleteFile deletes ? deletes.contentOffset() : null);
  }

  public static Set<FileId> of(Collection<? extends ContentFile<?>> files) {
    return files.stream().map(FileId::of).collect(toSet());
  }
}
