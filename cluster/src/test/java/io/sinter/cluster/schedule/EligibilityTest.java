package io.sinter.cluster.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.catalog.TableId;
import io.sinter.cluster.catalog.TableName;
import io.sinter.cluster.store.Run;
import io.sinter.cluster.store.Store;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.api.RunType;
import io.sinter.engine.internal.policy.JobRegistry;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyLayer;
import io.sinter.testing.ManualClock;
import io.sinter.testing.outside.TestStores;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What earlier runs mean for the next one follows from their codes, whatever their sentences say.
 */
class EligibilityTest {
  private static final TableName NAME = new TableName("default", List.of("sales"), "orders");
  private static final TableId TABLE = new TableId("default", "uuid");

  private final ManualClock clock = new ManualClock(Instant.parse("2026-03-01T00:00:00Z"));
  private Store store;
  private Eligibility eligibility;

  @BeforeEach
  void open(@TempDir Path folder) {
    store = Store.open(TestStores.urlIn(folder), null, "", clock);
    eligibility = new Eligibility(store, clock);
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void catalogRefusalStopsTheJobsThatCommitAlikeForADay() {
    end(RunType.LITE, Run.Status.FAILED, ReasonCode.CATALOG_REFUSED, "Any words.");

    assertThat(
            JobRegistry.types().stream()
                .filter(type -> !eligibility.backoffs(TABLE, type).isEmpty()))
        .map(RunType::toString)
        .contains("lite", "medium", "full", "retention", "manifests")
        .doesNotContain("expire", "orphans", "erase");
    clock.advance(Duration.ofDays(1));
    assertThat(eligibility.catalogLimits(TABLE)).isEmpty();
  }

  @Test
  void errorThatReadsLikeACatalogRefusalStopsNothing() {
    end(
        RunType.LITE,
        Run.Status.FAILED,
        ReasonCode.ERROR,
        "The catalog does not let Sinter commit to this table");

    assertThat(eligibility.backoffs(TABLE, RunType.LITE)).isEmpty();
  }

  @Test
  void adviceOnAFixedKeySaysWhereItCanBeChanged() {
    Policy policy =
        Policy.of(List.of(PolicyLayer.ofFixedPolicy("lake", Map.of("expire.enabled", "false"))));

    assertThat(eligibility.jobBlockers(TABLE, RunType.EXPIRE, policy))
        .extracting(Blocker::advice)
        .containsExactly("Set expire.enabled to true in the fixed-policy of catalog lake.");
  }

  @Test
  void onlyADeferredRunCountsAsCutShort() {
    assertThat(
            BudgetLimiter.wasCutShort(
                end(RunType.FULL, Run.Status.SKIPPED, ReasonCode.DEFERRED, "Any words.")))
        .isTrue();
    assertThat(
            BudgetLimiter.wasCutShort(
                end(RunType.FULL, Run.Status.SKIPPED, ReasonCode.PAUSED, "It is deferred. ")))
        .isFalse();
  }

  private Run end(RunType type, Run.Status status, ReasonCode code, String reason) {
    Run run = store.runs().create(NAME, TABLE, type, Run.Trigger.SCHEDULE, Map.of(), "me");
    store.runs().end(run, status, code, reason, Run.Result.NONE);
    clock.advance(Duration.ofSeconds(1));
    return store.runs().find(run.id()).orElseThrow();
  }
}
