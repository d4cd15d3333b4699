package io.sinter.cluster.catalog;

import io.sinter.engine.storage.Causes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;

/**
 * All that a catalog lists. One namespace that cannot be listed does not hide the others.
 *
 * @param problem the first failure, if the listing is partial
 */
public record Listing(
    List<Namespace> namespaces, List<TableName> tables, @Nullable String problem) {
  private static final int MAX_DEPTH = 32;

  public static Listing of(Catalogs catalogs, String catalog) {
    Set<Namespace> namespaces = new LinkedHashSet<>();
    List<TableName> tables = new ArrayList<>();
    List<String> problems = new ArrayList<>();
    Deque<Namespace> open = new ArrayDeque<>(List.of(Namespace.empty()));
    while (!open.isEmpty()) {
      Namespace parent = open.remove();
      try {
        RESTCatalog client = catalogs.client(catalog);
        if (!parent.isEmpty()) {
          client.listTables(parent).forEach(table -> tables.add(TableName.of(catalog, table)));
        }
        for (Namespace child : children(client, parent)) {
          // A catalog without nested namespaces may ignore the parent, and answer with the top
          // level again.
          if (child.length() > parent.length()
              && child.length() <= MAX_DEPTH
              && namespaces.add(child)) {
            open.add(child);
          }
        }
      } catch (NoSuchNamespaceException e) {
        namespaces.remove(parent);
      } catch (RuntimeException e) {
        problems.add(Causes.describe(e));
      }
    }
    return new Listing(
        List.copyOf(namespaces), tables, problems.isEmpty() ? null : problems.get(0));
  }

  private static List<Namespace> children(RESTCatalog client, Namespace parent) {
    try {
      return client.listNamespaces(parent);
    } catch (BadRequestException e) {
      // Other such catalogs refuse the question.
      if (parent.isEmpty()) {
        throw e;
      }
      return List.of();
    }
  }
}
