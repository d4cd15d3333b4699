package io.sinter.cli.config;

import io.sinter.engine.internal.policy.Units;

/** What all rewrites of one process share. */
public record RewriteLimits(int threads, long memoryBytes) {
  private static final long MIN_MEMORY_BYTES = 16 << 20;

  public static RewriteLimits read(SettingSources sources) {
    Runtime runtime = Runtime.getRuntime();
    return new RewriteLimits(
        sources
            .find(Setting.REWRITE_THREADS, Units::parseCount)
            .orElse(runtime.availableProcessors()),
        sources
            .find(Setting.REWRITE_MEMORY, RewriteLimits::memory)
            .orElse(runtime.maxMemory() / 5 * 2));
  }

  static long memory(String text) {
    long bytes = Units.parseSize(text);
    long most = Runtime.getRuntime().maxMemory() / 4 * 3;
    if (bytes < MIN_MEMORY_BYTES || bytes > most) {
      throw new IllegalArgumentException(
          "\"%s\" is not a size from 16MB to three quarters of the heap, which is %s."
              .formatted(text, Units.formatSize(most)));
    }
    return bytes;
  }
}
