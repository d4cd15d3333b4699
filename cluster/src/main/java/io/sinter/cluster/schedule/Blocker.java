package io.sinter.cluster.schedule;

import io.sinter.engine.api.Outcome;
import io.sinter.engine.api.ReasonCode;
import io.sinter.engine.internal.policy.Policy;
import io.sinter.engine.internal.policy.PolicyKey;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A rule that keeps a run from starting, or from finding work.
 *
 * @param key the policy key that decides
 * @param value what the table has
 * @param threshold what it needs
 * @param advice what to change
 * @param until when the rule stops applying by itself, if that is known
 */
public record Blocker(
    Rule rule,
    String reason,
    @Nullable String key,
    @Nullable String value,
    @Nullable String threshold,
    @Nullable String advice,
    @Nullable Instant until) {

  /** The kinds of rule. */
  public enum Rule {
    PROBLEM,
    CLUSTER,
    PAUSE,
    SWITCH,
    SCHEDULE,
    CATALOG_LIMIT,
    BACK_OFF,
    WINDOW,
    BUDGET,
    INTERVAL,
    THRESHOLD,
    NO_WORK;

    /** Whether work that is due waits for the rule to lift. Other rules make it lapse. */
    boolean defers() {
      return this == PAUSE || this == WINDOW || this == BUDGET;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  public static Blocker of(Rule rule, String reason, @Nullable String advice) {
    return new Blocker(rule, reason, null, null, null, advice, null);
  }

  /** Sets {@code value} against the key's value in the policy. {@code verb} starts the advice. */
  public static Blocker ofKey(
      Rule rule,
      String reason,
      Policy policy,
      PolicyKey<?> key,
      @Nullable String value,
      String verb) {
    String threshold = policy.setting(key).map(Policy.Entry::text).orElse(null);
    return new Blocker(
        rule,
        reason,
        key.name(),
        value,
        rule == Rule.BUDGET ? "under " + threshold : threshold,
        verb + " " + key.name() + ", or start a run by hand.",
        null);
  }

  Blocker withEnd(Instant time) {
    return new Blocker(rule, reason, key, value, threshold, advice, time);
  }

  /** How a queued run ends if it meets this rule when it starts. */
  public Outcome asSkipped() {
    return switch (rule) {
      case PAUSE -> Outcome.skipped(ReasonCode.PAUSED, reason);
      case WINDOW, BUDGET -> Outcome.skipped(ReasonCode.DEFERRED, "It is deferred. " + reason);
      default -> Outcome.skipped(ReasonCode.DISABLED, reason + " " + advice);
    };
  }
}
