package io.sinter.proxy.catalog;

import io.sinter.engine.internal.policy.Policy;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;

/** Reads the policies of the tables that readers ask for. */
@FunctionalInterface
public interface ReadablePolicies {
  /** From all its layers. It may ask the catalog, and throws if one of them cannot be read. */
  Policy of(String catalog, TableIdentifier table, Map<String, String> properties);
}
