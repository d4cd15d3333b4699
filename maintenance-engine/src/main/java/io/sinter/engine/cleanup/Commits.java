package io.sinter.engine.cleanup;

import io.sinter.engine.Outcome;
import io.sinter.engine.layout.Layouts;
import io.sinter.engine.layout.Totals;
import io.sinter.engine.plan.Request;
import io.sinter.engine.publish.Journal;
import io.sinter.engine.publish.Leftovers;
import io.sinter.engine.publish.Proposal;
import io.sinter.engine.publish.Publication;
import io.sinter.engine.publish.Receipt;
import io.sinter.engine.publish.Settlement;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.storage.Causes;
import io.sinter.engine.storage.FrozenTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import org.apache.iceberg.Table;

/** The snapshots of one cleanup run, with the care for its journal before and after. */
final class Commits {
  private final Table table;
  private final Request request;
  private final Surroundings around;
  private final Layouts layouts;
  private final List<Receipt> landed = new ArrayList<>();

  Commits(Table table, Request request, Surroundings around, Layouts layouts) {
    this.table = table;
    this.request = request;
    this.around = around;
    this.layouts = layouts;
  }

  /** Settles what an interrupted try left. Its unpublished work is cheap, and is planned again. */
  Outcome around(Function<Commits, Outcome> job) {
    Journal journal = around.journal();
    FrozenTable head = Reload.of(table);
    landed.addAll(Settlement.settle(journal, head, around.clock().instant()));
    journal.pending().forEach(journal::drop);
    Leftovers.removeAfterChecking(head, journal);
    Outcome outcome;
    try {
      outcome = job.apply(this);
      landed.addAll(Settlement.settleLanded(FrozenTable.of(table), around));
    } catch (CancellationException e) {
      throw e;
    } catch (RuntimeException e) {
      outcome = Outcomes.failed(Causes.describe(e));
      journal.pending().forEach(journal::drop);
    }
    try {
      Leftovers.remove(head, journal);
    } catch (RuntimeException e) {
      around.progress().log("Some unused files could not be removed yet: " + Causes.describe(e));
    }
    boolean doneBefore = outcome.status() == Outcome.Status.SKIPPED && !landed.isEmpty();
    return new Outcome(
        doneBefore ? Outcome.Status.SUCCESS : outcome.status(),
        doneBefore ? null : outcome.reason(),
        landed.stream().map(Receipt::removed).reduce(Totals.NONE, Totals::plus),
        landed.stream().map(Receipt::added).reduce(Totals.NONE, Totals::plus),
        Map.of(),
        outcome.counts());
  }

  Map<String, String> notes() {
    return Map.of("sinter.run-type", request.type().toString());
  }

  Optional<Receipt> publish(Proposal proposal) {
    Optional<Receipt> receipt =
        Publication.publish(table, layouts, request.policy(), proposal, around);
    receipt.ifPresent(
        published -> {
          landed.add(published);
          around.progress().log("Published snapshot " + published.snapshotId() + ".");
        });
    return receipt;
  }
}
