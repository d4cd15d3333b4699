package io.sinter.engine.internal.ownership;

import io.sinter.engine.internal.reachable.TableFolders;
import java.util.List;
import java.util.Set;

/**
 * What lies beyond a table's own metadata and must be respected.
 *
 * @param neighbours every other table and view
 * @param references the files that the other tables name
 * @param warehouses the locations of warehouses and namespaces
 * @param claimed files that Sinter's own work still needs: staged outputs and row maps
 * @param plannedOn the snapshots that unfinished rewrites were planned on
 */
public record DeletionProtection(
    List<TableFolders> neighbours,
    CrossTableReferences references,
    List<String> warehouses,
    Set<String> claimed,
    Set<Long> plannedOn) {
  /** For a table that is alone in its storage, with no other run. */
  public static final DeletionProtection NONE =
      new DeletionProtection(List.of(), CrossTableReferences.NONE, List.of(), Set.of(), Set.of());

  public DeletionProtection withNeighbours(List<TableFolders> others) {
    return new DeletionProtection(others, references, warehouses, claimed, plannedOn);
  }
}
