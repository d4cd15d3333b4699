package example;

import io.sinter.engine.TableMaintenance;
import io.sinter.engine.api.MaintenancePlan;
import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.Preview;
import io.sinter.engine.api.RunType;
import org.apache.iceberg.Table;

public final class NightlyMaintenance {
  private NightlyMaintenance() {}

  public static Outcome compact(Table table) {
    try (TableMaintenance maintenance = TableMaintenance.of(table)) {
      MaintenancePlan plan = maintenance.set("target-file-size", "256MB").plan(RunType.FULL);
      System.out.println(plan.preview().summary());
      return plan.run();
    }
  }

  /** Expires snapshots that are over three days old, unless that deletes over 1,000 files. */
  public static boolean expire(Table table) {
    try (TableMaintenance maintenance = TableMaintenance.of(table)) {
      maintenance.set("expire.older-than", "3d").set("delete-delay", "0s");
      MaintenancePlan plan = maintenance.plan(RunType.EXPIRE);
      Preview preview = plan.preview();
      return preview.verdict() == Preview.Verdict.WORK
          && preview.files().size() <= 1000
          && plan.run().status() == Outcome.Status.SUCCESS;
    }
  }
}
