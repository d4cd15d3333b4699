package io.sinter.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** What some work took, in seconds by the clock and of one process's CPU. */
record Cost(double seconds, double cpuSeconds) {
  private static final Duration POLL = Duration.ofMillis(200);

  static Cost of(long pid, Runnable work) {
    awaitQuiet();
    Duration cpu = cpu(pid);
    long start = System.nanoTime();
    work.run();
    return new Cost((System.nanoTime() - start) / 1e9, cpu(pid).minus(cpu).toNanos() / 1e9);
  }

  static Cost median(List<Cost> costs) {
    return new Cost(median(costs, Cost::seconds), median(costs, Cost::cpuSeconds));
  }

  static <T> double median(List<T> samples, ToDoubleFunction<T> figure) {
    double[] sorted = samples.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** The most memory that the process has had resident, as Linux reports it. */
  static long peakMegabytes(long pid) {
    try (Stream<String> lines = Files.lines(Path.of("/proc/" + pid + "/status"))) {
      String line = lines.filter(text -> text.startsWith("VmHWM")).findFirst().orElseThrow();
      return Long.parseLong(line.replaceAll("\\D", "")) / 1024;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A JVM goes on compiling after its work, which must not be charged to the next contestant. */
  static void awaitQuiet() {
    Duration before = Duration.ZERO;
    for (int glances = 0; glances < 100; glances++) {
      Duration now =
          Stream.concat(Stream.of(ProcessHandle.current()), ProcessHandle.current().descendants())
              .flatMap(process -> process.info().totalCpuDuration().stream())
              .reduce(Duration.ZERO, Duration::plus);
      if (now.minus(before).compareTo(POLL.dividedBy(5)) < 0) {
        return;
      }
      before = now;
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  static Duration cpu(long pid) {
    return ProcessHandle.of(pid)
        .flatMap(process -> process.info().totalCpuDuration())
        .orElseThrow();
  }
}
