package io.sinter.cli;

import io.sinter.cli.server.Server;
import io.sinter.cluster.Node;
import io.sinter.cluster.catalog.TableId;
import io.sinter.engine.refusal.Refusals;
import io.sinter.engine.refusal.RefusedFile;
import io.sinter.engine.refusal.RefusedFileException;
import io.sinter.engine.storage.FrozenTable;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;

/** Ways for a table to come by refused files. */
public final class Refusing {
  private Refusing() {}

  /** Records refusals as a run does, whatever the files hold. */
  public static void record(Server server, Table table, List<DataFile> files, String reason) {
    Node node = server.node();
    Refusals refusals =
        new Refusals(
            node.jobs().layouts().ofHead(FrozenTable.of(table)),
            node.store().refusals().of(TableId.of("default", table)));
    files.forEach(
        file ->
            refusals.add(new RefusedFileException(file, RefusedFile.Cause.VALUE, reason, null)));
  }
}
