package io.sinter.cli.server;

import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.Pause;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.policy.JobDescriptor;
import io.sinter.engine.internal.policy.JobRegistry;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/**
 * Finds a pause of a catalog or a namespace that covers a table under another name of its catalog,
 * which a run would not heed. A command can reach a server's catalog by an address that does not
 * show it to be the same.
 *
 * @param givenName what the command calls its catalog, if a server calls it otherwise
 */
record AliasedPauses(Catalogs catalogs, String givenName) {
  /** Why the run must not start. */
  Optional<String> whyPaused(TableName name, RunType type, List<Pause> pauses) {
    boolean deletes = JobRegistry.describe(type).has(JobDescriptor.Effect.DELETES_FILES);
    return pauses.stream()
        .filter(pause -> deletes || !pause.scope().deletes())
        .filter(pause -> coversUnderAnotherName(pause.scope(), name))
        .findFirst()
        .map(
            pause ->
                "Table %s is skipped, because it may belong to catalog %s. %s"
                    .formatted(name, pause.scope().catalog(), pause.describe()));
  }

  private boolean coversUnderAnotherName(Pause.Scope scope, TableName name) {
    String other = scope.catalog();
    if (other == null || other.equals(name.catalog()) || scope.tableUuid() != null) {
      return false;
    }
    TableName alias = new TableName(other, name.namespace(), name.name());
    TableId id = TableId.of(other, catalogs.load(name));
    if (!scope.covers(alias, id)) {
      return false;
    }
    if (!catalogs.names().contains(other)) {
      return other.equals(givenName);
    }
    try {
      return TableId.of(other, catalogs.load(alias)).equals(id);
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      return false;
    } catch (RuntimeException e) {
      // A catalog that cannot be asked may have the table.
      return true;
    }
  }
}
