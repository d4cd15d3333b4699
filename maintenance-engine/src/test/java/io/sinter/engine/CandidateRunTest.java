package io.sinter.engine;

import static io.sinter.engine.Compactions.assertHolds;
import static io.sinter.engine.Compactions.assertSucceeded;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.job.JobRunner;
import io.sinter.engine.internal.ownership.CleanupContext;
import io.sinter.engine.internal.plan.JobRequest;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.engine.internal.publish.RunContext;
import io.sinter.testing.Rows;
import io.sinter.testing.TableFiles;
import io.sinter.testing.TableWriter;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A run on one candidate, in a table that began without partitions. */
class CandidateRunTest {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.local();

  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()), required(2, "shop", Types.StringType.get()));

  private final JobRunner runner = new JobRunner(Compactions.MERGER);
  private final Table table =
      WAREHOUSE.table(2, SCHEMA, PartitionSpec.unpartitioned(), "sinter.medium.min-files", "1");

  @Test
  void convertingGlobalDeletesMergesNothingWhereTheyMatch() {
    partition();
    append("a", 0);
    append("a", 100);
    deleteEverywhere(1);
    List<DataFile> before = TableFiles.data(table);

    run(RunType.MEDIUM, "");

    assertThat(TableFiles.equalityDeletes(table)).isEmpty();
    assertThat(TableFiles.locations(TableFiles.data(table)))
        .isEqualTo(TableFiles.locations(before));
  }

  @Test
  void globalDeletesAreLeftToTheirOwnCandidate() {
    partition();
    append("a", 0);
    append("a", 100);
    append("b", 200);
    deleteEverywhere(201);

    run(RunType.MEDIUM, "shop=a");

    assertThat(TableFiles.data(table)).hasSize(2);
    assertThat(TableFiles.equalityDeletes(table)).hasSize(1);
    assertThat(TableFiles.positionDeletes(table)).isEmpty();
  }

  @Test
  void previewSaysThatPartitionsWhichGainRowsAreSortedToo() {
    append("a", 0);
    partition();
    table.replaceSortOrder().desc("id").commit();
    append("a", 100);

    JobRequest request = request(RunType.FULL, "");

    assertThat(
            runner.plan(table, request, CleanupContext.standalone(), Clock.systemUTC()).summary())
        .contains("rewrite 1 data file", "sorts each partition that gains rows");
  }

  private void partition() {
    table.updateSpec().addField("shop").commit();
  }

  private void append(String shop, long firstId) {
    TableWriter writer = new TableWriter(table);
    writer.append(TableWriter.rows(firstId, firstId + 50, id -> writer.row(id, shop)));
  }

  private void deleteEverywhere(long id) {
    TableWriter writer = new TableWriter(table).underSpec(0);
    writer.deleteKeys(List.of(writer.row(id, "")), "id");
  }

  private void run(RunType type, String candidate) {
    List<Long> ids = Rows.ids(table);
    assertSucceeded(
        runner.run(
            table, request(type, candidate), CleanupContext.standalone(), RunContext.standalone()));
    assertHolds(table, ids);
  }

  private JobRequest request(RunType type, String candidate) {
    PolicyLayer own = new PolicyLayer(table.name(), table.properties());
    return new JobRequest(
        type, Policy.of(List.of(own, PolicyLayer.ofRun(Map.of("candidate", candidate)))), true);
  }
}
