package io.sinter.cluster.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How engines connect to one catalog through Sinter. It holds no secret.
 *
 * @param uri null on a node that has no catalog port and no public URL, which has no snippets
 * @param notes what else an engine needs
 */
public record EngineSetup(@Nullable String uri, List<Snippet> snippets, List<String> notes) {

  /** {@code place} says where the text goes. */
  public record Snippet(String engine, String place, String text) {}
}
