package io.sinter.cluster.store;

import org.jdbi.v3.core.HandleCallback;
import org.jdbi.v3.core.HandleConsumer;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;

/** Runs the store's statements, and reports their failures as {@link StoreException}. */
record Sql(Jdbi jdbi) {
  <T, X extends Exception> T withHandle(HandleCallback<T, X> work) throws X {
    try {
      return jdbi.withHandle(work);
    } catch (JdbiException e) {
      throw new StoreException(e);
    }
  }

  <T, X extends Exception> T inTransaction(HandleCallback<T, X> work) throws X {
    return withHandle(handle -> handle.inTransaction(work));
  }

  <X extends Exception> void useHandle(HandleConsumer<X> work) throws X {
    withHandle(work.asCallback());
  }

  <X extends Exception> void useTransaction(HandleConsumer<X> work) throws X {
    inTransaction(work.asCallback());
  }
}
