package io.sinter.testing.outside;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The store of a test: SQLite, or PostgreSQL if the system property {@code sinter.test.postgres}
 * names a folder for it. The profile {@code outside} runs tests a second time that way.
 */
public final class TestStores {
  private static final Map<Path, String> DATABASES = new HashMap<>();
  private static @Nullable Postgres postgres;

  private TestStores() {}

  /** The same for the same folder. */
  public static synchronized String urlIn(Path folder) {
    String home = System.getProperty("sinter.test.postgres");
    if (home == null) {
      return "jdbc:sqlite:" + folder.toAbsolutePath().resolve("sinter.db").toUri();
    }
    if (postgres == null) {
      try {
        postgres = new Postgres(Files.createTempDirectory(Path.of(home), "postgres"));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    Postgres server = postgres;
    return DATABASES.computeIfAbsent(
        folder, any -> server.newDatabase() + "&password=" + Postgres.PASSWORD);
  }

  /** Every value that the store holds, a line each. */
  public static String dump(Path folder) {
    StringBuilder text = new StringBuilder();
    try (Connection store = DriverManager.getConnection(urlIn(folder));
        Statement statement = store.createStatement();
        ResultSet tables = store.getMetaData().getTables(null, null, "%", new String[] {"TABLE"})) {
      while (tables.next()) {
        try (ResultSet rows =
            statement.executeQuery("SELECT * FROM " + tables.getString("TABLE_NAME"))) {
          while (rows.next()) {
            for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
              text.append(rows.getString(column)).append('\n');
            }
          }
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot read the store", e);
    }
    return text.toString();
  }
}
