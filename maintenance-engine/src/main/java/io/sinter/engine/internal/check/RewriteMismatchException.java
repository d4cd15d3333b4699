package io.sinter.engine.internal.check;

import io.sinter.engine.internal.policy.Units;
import io.sinter.engine.internal.rewrite.MergeInput;
import java.util.List;

/** The outputs of a rewrite do not hold the values of its inputs, and must not be published. */
public final class RewriteMismatchException extends RuntimeException {
  RewriteMismatchException(List<MergeInput> sources, String difference) {
    super(
        "Cannot publish the rewrite of %s%s: %s."
            .formatted(
                sources.get(0).file().location(),
                sources.size() == 1 ? "" : " and " + Units.plural(sources.size() - 1, "more file"),
                difference));
  }
}
