package io.sinter.cluster.run;

import io.sinter.cluster.store.Run;
import io.sinter.engine.Compaction;
import io.sinter.engine.Outcome;
import io.sinter.engine.layout.Layouts;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.publish.Surroundings;
import io.sinter.engine.rewrite.Merger;
import org.apache.iceberg.Table;

/** What each type of run does. */
public final class Jobs {
  private final Layouts layouts;
  private final Compaction compaction;

  public Jobs(Merger merger) {
    this.layouts = new Layouts();
    this.compaction = new Compaction(layouts, merger);
  }

  public Layouts layouts() {
    return layouts;
  }

  public Compaction compaction() {
    return compaction;
  }

  Outcome run(Run run, Table table, Policy policy, Surroundings around) {
    boolean byPerson = run.trigger() == Run.Trigger.MANUAL;
    if (!byPerson && !policy.get(Keys.ENABLED)) {
      return Outcome.skipped(
          "The table is not enabled. Set " + Keys.ENABLED.property() + " to true.");
    }
    return compaction.run(table, new Request(run.type(), policy, byPerson), around);
  }
}
