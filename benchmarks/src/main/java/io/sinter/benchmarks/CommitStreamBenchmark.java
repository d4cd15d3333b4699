package io.sinter.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;

/**
 * How often the default policy rewrites a byte. Each commit stands for a minute, and runs are
 * started when the default intervals would start them, so that a day and a half takes a few
 * minutes.
 */
final class CommitStreamBenchmark {
  private static final int COMMITS = 2000;
  private static final int LITE_EVERY = 5;
  private static final int MEDIUM_EVERY = 8 * 60;
  private static final TableIdentifier NAME =
      TableIdentifier.of(BenchmarkEnvironment.NAMESPACE, "stream");
  private static final Map<String, String> PROPERTIES =
      Map.of(
          "sinter.enabled", "true",
          "sinter.lite.on-commit", "false",
          "sinter.lite.schedule", "never",
          "sinter.medium.schedule", "never",
          "sinter.manifests.enabled", "false",
          "write.metadata.delete-after-commit.enabled", "true");

  private final BenchmarkEnvironment env;

  CommitStreamBenchmark(BenchmarkEnvironment env) {
    this.env = env;
  }

  void run() throws IOException {
    long written = 0;
    long rewritten = 0;
    int runs = 0;
    int mostFiles = 0;
    try (RESTCatalog client = ReferenceCatalog.client(env.sinter.catalogUri(), Map.of())) {
      Table table = Lineitem.create(client, NAME, PROPERTIES);
      TableWriter writer = new TableWriter(table);
      for (int commit = 1; commit <= COMMITS; commit++) {
        written += SampleTable.bytes(writer.append(Lineitem.part(env.scale, commit - 1, COMMITS)));
        if (commit % LITE_EVERY == 0) {
          mostFiles = Math.max(mostFiles, env.sinter.describe(NAME).path("data-files").asInt());
          for (JsonNode run :
              env.sinter.compactEnabled(commit % MEDIUM_EVERY == 0 ? "medium" : "lite")) {
            rewritten += run.path("removed").path("data-bytes").asLong();
            runs += run.path("status").asText().equals("success") ? 1 : 0;
          }
        }
        if (commit % 100 == 0) {
          Report.progress("%d commits, %s rewritten", commit, Report.megabytes(rewritten));
          // A long history would only slow the commits down.
          table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(100).commit();
        }
      }
    }
    if (!SampleTable.digest(env, NAME)
        .equals(SampleTable.digest(env, Lineitem.inFiles(env, "whole", env.scale, 30).name))) {
      throw new IllegalStateException(
          "The stream's table does not hold the rows that were written");
    }
    new Report(
            "Commits",
            "Written",
            "Runs that rewrote",
            "Rewritten",
            "Rewritten per byte",
            "Most data files")
        .row(
            COMMITS,
            Report.megabytes(written),
            runs,
            Report.megabytes(rewritten),
            Report.ratio((double) rewritten, (double) written),
            mostFiles);
  }
}
