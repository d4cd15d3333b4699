package io.sinter.cluster.service;

import io.sinter.cluster.api.TableVerification;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.schedule.Jobs;
import io.sinter.engine.internal.publish.RunProgress;
import io.sinter.engine.internal.repair.FileVerification;
import io.sinter.engine.internal.storage.MemoryBudget;
import java.time.Clock;

/** Verifies the files of tables. It changes nothing. */
public final class VerificationService {
  private record Key(TableName table, boolean deep) {}

  private final Catalogs catalogs;
  private final Jobs jobs;
  private final BackgroundWork<Key, TableVerification> checks =
      new BackgroundWork<>("verify", Clock.systemUTC());

  public VerificationService(Catalogs catalogs, Jobs jobs) {
    this.catalogs = catalogs;
    this.jobs = jobs;
  }

  /** Checks that the files exist with their sizes, while the caller waits. */
  public TableVerification verify(TableName name) {
    return verify(name, false, RunProgress.SILENT);
  }

  public TableVerification verify(TableName name, boolean deep, RunProgress progress) {
    MemoryBudget memory = jobs.runner().merger().memory();
    return new TableVerification(
        name, FileVerification.verify(catalogs.load(name), deep, memory, progress));
  }

  /** Starts a check, or joins the same check of the table, and waits for it a while. */
  public TableVerification.Progress await(TableName name, TableVerification.Request request) {
    boolean deep = Boolean.TRUE.equals(request.deep());
    BackgroundWork.State<TableVerification> state =
        checks.await(new Key(name, deep), progress -> verify(name, deep, progress));
    return new TableVerification.Progress(state.result(), state.items(), state.bytes());
  }
}
