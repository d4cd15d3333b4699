package io.sinter.cluster.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The catalogs that another program's configuration file describes. */
public record CatalogImport(List<Found> catalogs) {
  /** The file to read. Its text is required. */
  @JsonInclude(NON_NULL)
  public record Upload(@Nullable String fileName, @Nullable String text) {}

  /**
   * One catalog, ready to be added.
   *
   * @param secret the properties that a page must not show
   * @param unresolved the keys whose values name a variable or a file, which the user must supply
   * @param leftOut the file's keys that were not imported
   */
  public record Found(
      String name,
      String type,
      @Nullable String uri,
      Map<String, String> properties,
      List<String> secret,
      List<String> unresolved,
      List<String> leftOut) {
    /** Leaves the properties out, since they can hold secrets. */
    @Override
    public String toString() {
      return name;
    }
  }
}
