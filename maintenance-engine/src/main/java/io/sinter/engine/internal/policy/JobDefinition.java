package io.sinter.engine.internal.policy;

import java.util.List;

/**
 * The part of a job that policy needs. A job is registered by one line in the {@code
 * META-INF/services} file of this interface.
 */
public interface JobDefinition {
  JobDescriptor descriptor();

  /** The settings that decide what a run does, as its preview shows them. */
  default List<SettingInForce> settingsInForce(Policy policy) {
    return SettingInForce.of(policy, descriptor().keys());
  }
}
