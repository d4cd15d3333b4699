package io.sinter.proxy.catalog;

import io.sinter.proxy.http.PathNames;
import io.vertx.core.http.HttpMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTUtil;
import org.jspecify.annotations.Nullable;

/**
 * What a request's path asks for, as far as the port cares.
 *
 * @param base the path up to the end of the prefix, still encoded
 * @param prefix the prefix, as {@link PathPrefixes#normalize} gives it
 * @param variables the namespace and the name, where the path has them, still encoded
 */
record RestRoute(Kind kind, String base, String prefix, List<String> variables) {
  static final String CONFIG_PATH = "/v1/config";

  static final RestRoute READ = new RestRoute(Kind.READ, "", "", List.of());
  static final RestRoute CONFIG = new RestRoute(Kind.CONFIG, "", "", List.of());
  static final RestRoute OTHER = new RestRoute(Kind.OTHER, "", "", List.of());

  enum Kind {
    READ,
    CONFIG,
    OTHER,
    COMMIT,
    TRANSACTION,
    CREATE,
    REGISTER,
    VIEW_COMMIT,
    RENAME,
    DROP,
    NAMESPACE_UPDATE;

    /** Whether a client may delete files, or send again, on the strength of the answer. */
    boolean isCommit() {
      return switch (this) {
        case COMMIT, TRANSACTION, CREATE, REGISTER, VIEW_COMMIT -> true;
        default -> false;
      };
    }
  }

  private record PathPattern(HttpMethod method, Kind kind, List<String> segments) {
    PathPattern(HttpMethod method, String pattern, Kind kind) {
      this(method, kind, List.of(pattern.split("/")));
    }

    @Nullable RestRoute matchEnd(List<String> path, int prefixStart) {
      int start = path.size() - segments.size();
      if (start < prefixStart) {
        return null;
      }
      List<String> variables = new ArrayList<>();
      for (int i = 0; i < segments.size(); i++) {
        if (segments.get(i).equals("*")) {
          variables.add(path.get(start + i));
        } else if (!segments.get(i).equals(path.get(start + i))) {
          return null;
        }
      }
      String prefix = PathPrefixes.normalize(String.join("/", path.subList(prefixStart, start)));
      return new RestRoute(kind, String.join("/", path.subList(0, start)), prefix, variables);
    }
  }

  private static final PathPattern LOAD =
      new PathPattern(HttpMethod.GET, "namespaces/*/tables/*", Kind.READ);

  // Longest first: the end of a long shape can look like a short one, given the right names.
  private static final List<PathPattern> SHAPES =
      List.of(
          new PathPattern(HttpMethod.POST, "namespaces/*/tables/*/unregister", Kind.DROP),
          new PathPattern(HttpMethod.POST, "namespaces/*/tables/*/*", Kind.OTHER),
          new PathPattern(HttpMethod.POST, "namespaces/*/tables/*", Kind.COMMIT),
          new PathPattern(HttpMethod.POST, "namespaces/*/views/*", Kind.VIEW_COMMIT),
          new PathPattern(HttpMethod.POST, "namespaces/*/tables", Kind.CREATE),
          new PathPattern(HttpMethod.POST, "namespaces/*/register", Kind.REGISTER),
          new PathPattern(HttpMethod.POST, "namespaces/*/properties", Kind.NAMESPACE_UPDATE),
          new PathPattern(HttpMethod.POST, "tables/rename", Kind.RENAME),
          new PathPattern(HttpMethod.POST, "transactions/commit", Kind.TRANSACTION),
          new PathPattern(HttpMethod.DELETE, "namespaces/*/tables/*/plan/*", Kind.OTHER),
          new PathPattern(HttpMethod.DELETE, "namespaces/*/tables/*", Kind.DROP));

  /**
   * Matches from the right, because a prefix can be any number of segments. Of several readings,
   * one with a prefix that the catalog has given out wins.
   */
  static RestRoute of(HttpMethod method, String path, Predicate<String> knownPrefix) {
    if (method.equals(HttpMethod.GET)) {
      return path.endsWith(CONFIG_PATH) ? CONFIG : READ;
    }
    if (method.equals(HttpMethod.HEAD)) {
      return READ;
    }
    List<String> segments = List.of(path.split("/"));
    int prefixStart = segments.indexOf("v1") + 1;
    RestRoute longest = null;
    for (PathPattern shape : SHAPES) {
      RestRoute route =
          prefixStart > 0 && shape.method.equals(method)
              ? shape.matchEnd(segments, prefixStart)
              : null;
      if (route != null && knownPrefix.test(route.prefix)) {
        return route;
      }
      longest = longest == null ? route : longest;
    }
    return longest == null ? OTHER : longest;
  }

  /** The route of a GET, if that loads a table. It is read only once the client has its answer. */
  static @Nullable RestRoute ofTableLoad(String path) {
    List<String> segments = List.of(path.split("/"));
    int prefixStart = segments.indexOf("v1") + 1;
    return prefixStart > 0 ? LOAD.matchEnd(segments, prefixStart) : null;
  }

  /** Whether a POST here is a report on a scan or a commit. */
  boolean isMetricsReport() {
    return kind == Kind.OTHER && variables.size() == 3 && variables.get(2).equals("metrics");
  }

  /** Decodes before it splits, since PyIceberg writes a separator of {@code %2E} as a dot. */
  Namespace namespace(PathPrefixes prefixes) {
    return PathNames.namespace(PathNames.decode(variables.get(0)), separator(prefixes));
  }

  TableIdentifier table(PathPrefixes prefixes) {
    return TableIdentifier.of(namespace(prefixes), PathNames.decode(variables.get(1)));
  }

  /** The path of a table under this route's prefix: as the client spelt it, if it did. */
  String pathOf(TableIdentifier table, PathPrefixes prefixes) {
    boolean spelt = kind == Kind.COMMIT && table.equals(table(prefixes));
    return "%s/namespaces/%s/tables/%s"
        .formatted(
            base,
            spelt
                ? variables.get(0)
                : RESTUtil.encodeNamespaceAsPathSegment(table.namespace(), separator(prefixes)),
            spelt ? variables.get(1) : RESTUtil.encodePathSegment(table.name()));
  }

  private String separator(PathPrefixes prefixes) {
    // A client can have had its config before this process started. None escapes a dot in a name,
    // so an escaped dot is a separator.
    boolean escapedDot = !variables.isEmpty() && variables.get(0).contains("%2E");
    return prefixes.separator(prefix).orElse(escapedDot ? "%2E" : PathNames.DEFAULT_SEPARATOR);
  }
}
