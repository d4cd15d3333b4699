package io.sinter.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.engine.internal.publish.RunJournal;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Kills a run at one of its steps. */
public final class CrashingJournal {
  /** Not an exception, so that nothing in the run can tidy up after it. */
  public static final class Crash extends Error {}

  private CrashingJournal() {}

  /** Lets {@code writes} changes through to the journal, and then answers nothing more. */
  public static RunJournal dyingAt(int writes, RunJournal durable) {
    Set<String> reads = Set.of("pending", "openReceipts", "unusedFiles");
    assertThat(RunJournal.class)
        .hasPublicMethods("openReceipt")
        .hasPublicMethods(reads.toArray(String[]::new));
    AtomicInteger left = new AtomicInteger(writes);
    return (RunJournal)
        Proxy.newProxyInstance(
            RunJournal.class.getClassLoader(),
            new Class<?>[] {RunJournal.class},
            (proxy, method, arguments) -> {
              if (left.get() < 0) {
                throw new Crash();
              }
              boolean write = !reads.contains(method.getName());
              boolean opens = method.getName().equals("openReceipt");
              if (write && left.decrementAndGet() < 0) {
                throw new Crash();
              }
              Object result = method.invoke(durable, arguments);
              // The receipt is stored and the commit is not yet sent.
              if (opens && left.decrementAndGet() < 0) {
                throw new Crash();
              }
              return result;
            });
  }
}
