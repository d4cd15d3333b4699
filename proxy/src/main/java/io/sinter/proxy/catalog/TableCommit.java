package io.sinter.proxy.catalog;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * One table's part of a commit.
 *
 * @param json the {@code requirements} and {@code updates}, left loose because Iceberg's parser
 *     refuses an update that it does not know
 */
public record TableCommit(TableIdentifier table, ObjectNode json) {}
