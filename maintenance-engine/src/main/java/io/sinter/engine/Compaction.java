package io.sinter.engine;

import io.sinter.engine.layout.Layouts;
import io.sinter.engine.plan.Decision;
import io.sinter.engine.plan.Planner;
import io.sinter.engine.plan.Request;
import io.sinter.engine.publish.Crew;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.refusal.Refusals;
import io.sinter.engine.refusal.RefusedFile;
import io.sinter.engine.refusal.RefusedFiles;
import io.sinter.engine.rewrite.Merger;
import io.sinter.engine.storage.FrozenTable;
import java.time.Instant;
import java.util.List;
import org.apache.iceberg.Table;

/** Lite, Medium and Full for any Iceberg table. One instance serves a whole process. */
public final class Compaction {
  private final Layouts layouts;
  private final Merger merger;

  public Compaction(Layouts layouts, Merger merger) {
    this.layouts = layouts;
    this.merger = merger;
  }

  /** What {@link #run} would begin with, on the table as it was last loaded. */
  public Decision plan(Table table, Request request, Instant now) {
    return Planner.plan(layouts.ofHead(FrozenTable.of(table)), request, null, now);
  }

  /** The live files that runs leave alone, on the table as it was last loaded. */
  public List<RefusedFile> refused(Table table, RefusedFiles store) {
    return new Refusals(layouts.ofHead(FrozenTable.of(table)), store).all();
  }

  /**
   * Compacts the main branch. It first publishes what the journal holds from an interrupted try.
   *
   * @throws CancellationException if a checkpoint stopped it; its staged work then stays pending
   */
  public Outcome run(Table table, Request request, Surroundings around) {
    return new CompactionRun(table, request, around, layouts, merger).run();
  }

  /**
   * Where to do groups that a {@link Crew} has sent to this process.
   *
   * @throws IllegalStateException if the table, as it was last loaded, does not fit the basis
   */
  public Site site(Table table, Crew.Basis basis) {
    return new Site(table, basis, layouts, merger);
  }
}
