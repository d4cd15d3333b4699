package io.sinter.engine.plan;

import io.sinter.engine.policy.Policy;
import io.sinter.engine.policy.RunType;

/**
 * A compaction that is asked for.
 *
 * @param byPerson whether a person named the table, which waives {@code min-files} and {@code
 *     min-age}
 */
public record Request(RunType type, Policy policy, boolean byPerson) {}
