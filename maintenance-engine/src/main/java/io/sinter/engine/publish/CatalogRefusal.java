package io.sinter.engine.publish;

import java.util.regex.Pattern;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.RESTException;

/** The catalog will not take a kind of commit, so that trying again would only repeat the work. */
public final class CatalogRefusal extends IllegalStateException {

  /** Iceberg's client has no exception types for these statuses. */
  private static final Pattern NOT_ALLOWED =
      Pattern.compile("Unable to process \\(code: (405|406|422),");

  /** {@code action} completes "does not let Sinter". */
  public CatalogRefusal(String action, RuntimeException cause) {
    super("The catalog does not let Sinter " + action, cause);
  }

  /** Whether a commit was turned down for want of a right or a feature, whatever the table held. */
  public static boolean isDenial(RuntimeException failure) {
    return failure instanceof ForbiddenException
        || failure instanceof UnsupportedOperationException
        || (failure instanceof RESTException
            && NOT_ALLOWED.matcher(String.valueOf(failure.getMessage())).lookingAt());
  }

  /** Whether a commit got a 400, which some catalogs also give to one that is merely stale. */
  public static boolean isRejection(RuntimeException failure) {
    return failure instanceof BadRequestException || failure instanceof IllegalArgumentException;
  }
}
