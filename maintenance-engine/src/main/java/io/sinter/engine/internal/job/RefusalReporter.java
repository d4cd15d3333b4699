package io.sinter.engine.internal.job;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.internal.plan.ActiveRefusals;
import io.sinter.engine.internal.rewrite.RefusedFile;
import io.sinter.engine.internal.rewrite.RefusedFiles;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Tells of the files that one run has refused, on whichever worker that happened. */
public final class RefusalReporter {
  private static final int MAX_LOGGED = 20;

  private final RefusedFiles store;
  private final Set<RefusedFile> before;

  /** To be made before the run reads a file. */
  public RefusalReporter(RefusedFiles store) {
    this.store = store;
    this.before = Set.copyOf(store.all());
  }

  /**
   * Only damage or loss fails the run: a table whose runs keep failing is backed off, with all its
   * other files.
   */
  public Outcome addTo(Outcome outcome, Consumer<String> log) {
    List<RefusedFile> refused =
        store.all().stream()
            .filter(file -> !before.contains(file))
            .sorted(Comparator.comparing(file -> !file.cause().needsRepair()))
            .toList();
    refused.stream().limit(MAX_LOGGED).map(RefusedFile::reason).forEach(log);
    if (refused.isEmpty() || outcome.status() == Outcome.Status.FAILED) {
      return outcome;
    }
    return outcome.withStatus(
        refused.get(0).cause().needsRepair() ? Outcome.Status.FAILED : outcome.status(),
        ReasonCode.FILES_REFUSED,
        ActiveRefusals.describe(refused).orElseThrow());
  }
}
