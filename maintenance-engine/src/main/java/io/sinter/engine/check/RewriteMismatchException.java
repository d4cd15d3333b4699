package io.sinter.engine.check;

import io.sinter.engine.policy.Values;
import io.sinter.engine.rewrite.Source;
import java.util.List;

/** The outputs of a rewrite do not hold the values of its inputs, and must not be published. */
public final class RewriteMismatchException extends RuntimeException {
  RewriteMismatchException(List<Source> sources, String difference) {
    super(
        "Cannot publish the rewrite of %s%s: %s."
            .formatted(
                sources.get(0).file().location(),
                sources.size() == 1
                    ? ""
                    : " and " + Values.counted(sources.size() - 1, "more file"),
                difference));
  }
}
