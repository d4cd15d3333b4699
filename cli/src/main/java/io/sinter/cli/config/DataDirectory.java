package io.sinter.cli.config;

import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;

/** The folder where a server keeps its state, and where local commands find that server. */
public record DataDirectory(Path path) {
  private static final String TOKEN = "admin-token";
  private static final String SECRET_KEY = "secret-key";
  private static final String STORE_ID = "store-id";
  private static final String URL = "admin-url";
  private static final String CERTIFICATE = "admin-certificate.pem";

  public DataDirectory {
    path = path.toAbsolutePath().normalize();
  }

  public Path create() {
    try {
      return Files.createDirectories(path);
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  /** Keeps other servers out until the result is closed, or the process ends. */
  public Closeable lock() {
    try {
      FileChannel channel =
          FileChannel.open(
              create().resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (tryLock(channel)) {
        return channel;
      }
      channel.close();
      throw new IllegalStateException(
          "Another server is using the data directory %s. Stop it, or choose another with --data-dir."
              .formatted(path));
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  public Path tokenFile() {
    return path.resolve(TOKEN);
  }

  public Optional<String> token() {
    return read(TOKEN);
  }

  public String generateToken() {
    return generate(TOKEN, 24);
  }

  /** The key for the secrets in the store, generated when it is first asked for. */
  public String secretKey() {
    return existingSecretKey().orElseGet(() -> generate(SECRET_KEY, 32));
  }

  public Optional<String> existingSecretKey() {
    return read(SECRET_KEY);
  }

  public Path secretKeyFile() {
    return path.resolve(SECRET_KEY);
  }

  /** The id of the store that this folder was last used with, unless that is the one in it. */
  public Optional<String> storeId() {
    return read(STORE_ID);
  }

  public void recordStoreId(String id) {
    write(STORE_ID, id);
  }

  public void forgetStoreId() {
    try {
      Files.deleteIfExists(path.resolve(STORE_ID));
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  /** The admin port of the server that last used this folder. */
  public Optional<String> adminUrl() {
    return read(URL);
  }

  public void recordAdminUrl(URI url) {
    write(URL, url.toString());
  }

  private String generate(String name, int bytes) {
    byte[] random = new byte[bytes];
    new SecureRandom().nextBytes(random);
    String secret = HexFormat.of().formatHex(random);
    write(name, secret);
    return secret;
  }

  /** The file with the certificate of the last server here that had one. */
  public Optional<Path> certificate() {
    return Optional.of(path.resolve(CERTIFICATE)).filter(Files::exists);
  }

  public void recordCertificate(String pem) {
    write(CERTIFICATE, pem);
  }

  private static boolean tryLock(FileChannel channel) throws IOException {
    try {
      return channel.tryLock() != null;
    } catch (OverlappingFileLockException e) {
      return false;
    }
  }

  private Optional<String> read(String name) {
    Path file = path.resolve(name);
    try {
      return Files.exists(file)
          ? Optional.of(Files.readString(file).strip()).filter(text -> !text.isEmpty())
          : Optional.empty();
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  private void write(String name, String line) {
    try {
      // Only its owner can read a temporary file, and the move keeps it so.
      Path fresh = Files.createTempFile(path, name, ".new");
      Files.move(
          Files.writeString(fresh, line + "\n", StandardOpenOption.WRITE, StandardOpenOption.SYNC),
          path.resolve(name),
          StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw unusable(e);
    }
  }

  private IllegalStateException unusable(IOException e) {
    String cause =
        e instanceof FileAlreadyExistsException
            ? "it is a file"
            : e instanceof AccessDeniedException
                ? "permission is denied for " + e.getMessage()
                : e.getMessage();
    return new IllegalStateException(
        "Cannot use the data directory %s: %s. Choose another with --data-dir."
            .formatted(path, cause));
  }
}
