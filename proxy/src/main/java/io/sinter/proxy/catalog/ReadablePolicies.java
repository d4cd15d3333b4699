package io.sinter.proxy.catalog;

import io.sinter.engine.internal.policy.Policy;
import java.util.Optional;

/** What a node knows of tables' policies without asking any other. */
@FunctionalInterface
public interface ReadablePolicies {
  /** Empty unless Sinter maintains the table, and has looked at it since it started. */
  Optional<Policy> of(String catalog, String tableUuid);
}
