package io.sinter.engine.internal.rewrite;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;

/**
 * What a merge wrote.
 *
 * @param inputBytesByPath input bytes by the way they were rewritten: {@code columnar}, {@code
 *     copied}, or {@code record: } and the format
 */
public record MergeResult(List<DataFile> outputs, Map<String, Long> inputBytesByPath) {}
