package io.sinter.proxy.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.cluster.catalog.Catalogs;
import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.run.Jobs;
import io.sinter.cluster.run.Requests;
import io.sinter.engine.plan.Decision;
import io.sinter.engine.plan.Request;
import io.sinter.engine.policy.Keys;
import io.sinter.engine.policy.Layer;
import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;
import io.sinter.engine.storage.Json;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;

/** What a run that a person starts would do, from the planner that the run itself uses. */
public record Previews(Catalogs catalogs, Jobs jobs, Requests requests, Clock clock) {
  /** Changes nothing. {@code settings} are policy keys for this run alone. */
  public ObjectNode of(TableName name, RunType type, Map<String, String> settings) {
    Table table = catalogs.load(name);
    Policy policy = catalogs.policy(name, table, List.of(Layer.ofSettings("the run", settings)));
    ObjectNode document = Documents.named(name).put("type", type.toString());
    document.put("target-file-size", policy.get(Keys.TARGET_FILE_SIZE));
    document.put("small-file-size", policy.get(Keys.SMALL_FILE_SIZE));
    Request request = requests.manual(TableId.of(name.catalog(), table), type, policy);
    Decision decision = jobs.compaction().plan(table, request, clock.instant());
    Decision.Work work =
        decision instanceof Decision.Work some
            ? some
            : new Decision.Work(List.of(), List.of(), List.of());
    document.put("reason", decision instanceof Decision.Skip skip ? skip.reason() : null);
    document.put("groups", work.groups().size());
    document.set("partitions", Json.MAPPER.valueToTree(work.partitions()));
    document.set("warnings", Json.MAPPER.valueToTree(work.warnings()));
    return document;
  }
}
