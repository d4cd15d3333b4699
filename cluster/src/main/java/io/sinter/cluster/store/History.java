package io.sinter.cluster.store;

import io.sinter.engine.policy.RunType;
import io.sinter.engine.storage.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/** Lists of runs, for people. */
public final class History {
  /** Which runs to list. Null matches all. */
  public record Filter(
      @Nullable String catalog,
      @Nullable List<String> namespace,
      @Nullable String tableUuid,
      @Nullable RunType type,
      Run.@Nullable Status status) {}

  /** Some runs, and how many match in all. */
  public record Page(List<Run> runs, int total) {}

  private final Jdbi jdbi;

  History(Jdbi jdbi) {
    this.jdbi = jdbi;
  }

  /** The newest first. A namespace takes in those below it. */
  public Page list(Filter filter, int offset, int limit) {
    StringBuilder where = new StringBuilder("1 = 1");
    List<Object> values = new ArrayList<>();
    BiConsumer<String, @Nullable Object> equal =
        (column, value) -> {
          if (value != null) {
            where.append(" AND ").append(column).append(" = ?");
            values.add(value.toString());
          }
        };
    equal.accept("catalog", filter.catalog());
    equal.accept("table_uuid", filter.tableUuid());
    equal.accept("type", filter.type());
    equal.accept("status", filter.status());
    if (filter.namespace() != null) {
      // The column is a JSON array, which starts like the filter's up to the closing bracket.
      String levels = Json.write(filter.namespace());
      String start = levels.substring(0, levels.length() - 1);
      equal.accept("substr(namespace, 1, " + start.codePointCount(0, start.length()) + ")", start);
    }
    String page = " ORDER BY created_at DESC, id LIMIT " + limit + " OFFSET " + offset;
    return jdbi.withHandle(
        handle ->
            new Page(
                Runs.select(handle, where + page, values.toArray()),
                handle
                    .select("SELECT COUNT(*) FROM runs WHERE " + where, values.toArray())
                    .mapTo(Integer.class)
                    .one()));
  }
}
