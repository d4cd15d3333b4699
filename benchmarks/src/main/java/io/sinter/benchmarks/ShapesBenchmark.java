package io.sinter.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.outside.ChildProcess;
import io.sinter.testing.outside.Python;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.iceberg.ReplaceSortOrder;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * Tables of awkward shapes in a heap of 1 GB. It fails unless both ports answer throughout, and
 * PyArrow finds every value afterwards. {@code SINTER_SHAPES} can hold a pattern that picks cases.
 */
final class ShapesBenchmark {
  private static final Pattern HEAP_AFTER_COLLECTION = Pattern.compile("->(\\d+)M\\(");

  private enum Work {
    LITE,
    FULL,
    SORTED,
    REFUSED
  }

  private record Case(Work work, List<String> shapes) {
    Case(Work work, String... shapes) {
      this(work, List.of(shapes));
    }

    String name() {
      return work.name().toLowerCase(Locale.ROOT) + " " + String.join(", ", shapes);
    }
  }

  private static final List<Case> CASES =
      List.of(
          new Case(Work.LITE, "wide"),
          new Case(Work.FULL, "wide"),
          new Case(Work.SORTED, "wide"),
          new Case(Work.FULL, "long-strings"),
          new Case(Work.SORTED, "long-strings"),
          new Case(Work.FULL, "huge-page"),
          new Case(Work.FULL, "huge-snappy-page"),
          new Case(Work.FULL, "large-dictionaries"),
          new Case(Work.FULL, "giant-collections"),
          new Case(Work.FULL, "compressible"),
          new Case(Work.SORTED, "repeated-entries"),
          new Case(Work.FULL, "huge-footer"),
          new Case(Work.FULL, "wide-orc"),
          new Case(Work.FULL, "wide-avro"),
          new Case(Work.REFUSED, "too-long"),
          new Case(Work.FULL, "wide", "long-strings", "huge-page", "giant-collections"));

  private final BenchmarkEnvironment env;
  private final Map<String, SampleTable> tables = new HashMap<>();

  ShapesBenchmark(BenchmarkEnvironment env) {
    this.env = env;
  }

  void run() throws IOException {
    Pattern picked = Pattern.compile(System.getenv().getOrDefault("SINTER_SHAPES", ""));
    Path collections = env.folder.resolve("collections.log");
    logCollections(collections);
    Report report =
        new Report(
            "Case",
            "Input",
            "Output",
            "Time",
            "CPU",
            "Most heap after a collection",
            "Slowest answer",
            "Peak resident memory so far");
    List<String> failed = new ArrayList<>();
    for (Case each : CASES) {
      try {
        if (picked.matcher(each.name()).find()) {
          run(each, collections, report);
        }
      } catch (RuntimeException | AssertionError e) {
        Report.progress("%s failed: %s", each.name(), e);
        failed.add(each.name());
      }
    }
    if (!failed.isEmpty()) {
      throw new IllegalStateException("These cases failed: " + failed);
    }
  }

  private void run(Case each, Path collections, Report report) throws IOException {
    List<SampleTable> used =
        each.shapes().stream().map(shape -> prepare(shape, each.work())).toList();
    int logged = Files.readString(collections).length();
    PortWatch ports = new PortWatch(env.sinter);
    Duration cpu = Cost.cpu(env.sinter.pid());
    long start = System.nanoTime();
    try (ports) {
      compact(used, each.work());
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    cpu = Cost.cpu(env.sinter.pid()).minus(cpu);
    String heap =
        HEAP_AFTER_COLLECTION
            .matcher(Files.readString(collections).substring(logged))
            .results()
            .map(found -> Long.valueOf(found.group(1)))
            .max(Long::compare)
            .map(megabytes -> megabytes + " MB")
            .orElse("no collection");
    for (String shape : each.work() == Work.REFUSED ? List.<String>of() : each.shapes()) {
      String order = python("check", shape);
      if (each.work() == Work.SORTED && !order.equals("descending")) {
        throw new IllegalStateException("The rows of " + shape + " are not in order");
      }
    }
    report.row(
        each.name(),
        Report.megabytes(used.stream().mapToLong(table -> SampleTable.bytes(table.inputs())).sum()),
        Report.megabytes(used.stream().mapToLong(table -> SampleTable.bytes(table.files())).sum()),
        Report.seconds(seconds),
        Report.seconds(cpu.toMillis() / 1e3),
        heap,
        Report.seconds(ports.slowestSeconds()),
        Cost.peakMegabytes(env.sinter.pid()) + " MB");
  }

  private SampleTable prepare(String shape, Work work) {
    if (!tables.containsKey(shape)) {
      python("write", shape);
      tables.put(shape, new SampleTable(env, nameOf(shape)));
    }
    ReplaceSortOrder order = env.catalog.loadTable(nameOf(shape)).replaceSortOrder();
    (work == Work.SORTED ? order.desc("id") : order).commit();
    tables.get(shape).reset();
    return tables.get(shape);
  }

  private void compact(List<SampleTable> used, Work work) {
    String type = work == Work.LITE ? "lite" : "full";
    for (JsonNode started :
        used.stream().map(table -> env.sinter.start(table.name, type)).toList()) {
      String outcome;
      try {
        outcome = env.sinter.awaitEnd(started, () -> false).path("status").asText();
      } catch (IllegalStateException failed) {
        outcome = failed.toString();
      }
      boolean expected =
          work == Work.REFUSED
              ? outcome.contains(used.get(0).inputs().get(0).location())
                  && outcome.contains("rewrite-memory")
              : outcome.equals("success");
      if (!expected) {
        throw new IllegalStateException("A run ended unexpectedly: " + outcome);
      }
    }
  }

  private void logCollections(Path file) {
    List<String> command =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "jcmd").toString(),
            Long.toString(env.sinter.pid()),
            "VM.log",
            "output=" + file,
            "what=gc");
    try (ChildProcess jcmd = new ChildProcess(env.folder, Map.of(), command)) {
      jcmd.awaitSuccess();
    }
  }

  private String python(String command, String shape) {
    Path script =
        Path.of(System.getProperty("sinter.test.peers"), "../../cli/src/test/python/shapes.py");
    return Python.run(
        env.folder, script.toString(), command, env.upstream.uri(), nameOf(shape), shape);
  }

  private static TableIdentifier nameOf(String shape) {
    return TableIdentifier.of(BenchmarkEnvironment.NAMESPACE, shape.replace('-', '_'));
  }
}
