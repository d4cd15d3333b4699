package io.sinter.engine.internal.policy;

/**
 * The part of a job that policy needs. A job is registered by one line in the {@code
 * META-INF/services} file of this interface.
 */
public interface JobDefinition {
  JobDescriptor descriptor();
}
