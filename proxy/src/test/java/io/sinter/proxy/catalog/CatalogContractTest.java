package io.sinter.proxy.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.proxy.catalog.ApacheSuites.Target;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestExecutionResult.Status;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

@Tag("slow")
class CatalogContractTest {
  @Test
  void apachesSuitesEndTheSameThroughSinterAsWithoutIt() {
    Map<String, Status> straight = run(Target.REFERENCE);

    // The reference catalog itself fails five of the 160, and five are for features it lacks.
    assertThat(straight.values()).filteredOn(Status.SUCCESSFUL::equals).hasSize(150);
    assertThat(run(Target.REFERENCE_THROUGH_SINTER)).containsExactlyInAnyOrderEntriesOf(straight);
  }

  @Test
  void embeddedCatalogPassesApachesSuitesButForTwoKnownDifferences() {
    Map<String, Status> outcomes = run(Target.EMBEDDED_THROUGH_SINTER);

    assertThat(outcomes.values()).filteredOn(Status.SUCCESSFUL::equals).hasSize(153);
    assertThat(outcomes.keySet())
        .filteredOn(test -> outcomes.get(test) == Status.FAILED)
        .containsExactly(
            // Gets the right exception, but expects the wording of Hadoop's FileIO.
            "testLoadTableWithMissingMetadataFile(Path)",
            // The embedded catalog refuses a dot within a level.
            "testNamespaceWithDot()");
  }

  private static Map<String, Status> run(Target target) {
    Map<String, Status> outcomes = new ConcurrentSkipListMap<>();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(
                    DiscoverySelectors.selectClass(ApacheSuites.Tables.class),
                    DiscoverySelectors.selectClass(ApacheSuites.Views.class))
                .configurationParameter(ApacheSuites.TARGET, target.name())
                // The suites spend much of their time in Iceberg's back-off.
                .configurationParameter("junit.jupiter.execution.parallel.enabled", "true")
                .configurationParameter(
                    "junit.jupiter.execution.parallel.mode.default", "concurrent")
                .configurationParameter("junit.jupiter.execution.parallel.config.strategy", "fixed")
                .configurationParameter(
                    "junit.jupiter.execution.parallel.config.fixed.parallelism", "3")
                .build(),
            new TestExecutionListener() {
              @Override
              public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                if (test.isTest()) {
                  outcomes.put(test.getLegacyReportingName(), result.getStatus());
                }
              }
            });
    return outcomes;
  }
}
