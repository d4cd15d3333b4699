package io.sinter.cli.catalogs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Relays connections to a catalog, and can act while a commit is on its way. It changes no byte, so
 * signatures hold, and a catalog that tells clients its address tells them this one.
 */
final class CommitWatcher implements AutoCloseable {
  private static final Pattern COMMIT = Pattern.compile("POST \\S+/tables/[^/\\s]+ HTTP/");
  private static final Pattern AUTHORIZATION = Pattern.compile("(?im)^Authorization: (.*)$");

  private final URI catalog;
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicReference<Consumer<String>> next = new AtomicReference<>();

  CommitWatcher(URI catalog) throws IOException {
    this.catalog = catalog;
    threads.execute(this::accept);
  }

  URI uri() {
    return URI.create("http://127.0.0.1:" + listener.getLocalPort() + catalog.getRawPath());
  }

  /** Holds the next commit while the action runs, and gives its {@code Authorization} header. */
  CompletableFuture<String> beforeNextCommit(Runnable action) {
    CompletableFuture<String> done = new CompletableFuture<>();
    next.set(
        authorization -> {
          try {
            action.run();
            done.complete(authorization);
          } catch (RuntimeException e) {
            done.completeExceptionally(e);
          }
        });
    return done;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket(catalog.getHost(), catalog.getPort());
        threads.execute(() -> copy(client, server, this::inspect));
        threads.execute(() -> copy(server, client, text -> {}));
      }
    } catch (IOException e) {
      // It has been closed.
    }
  }

  private void inspect(String text) {
    Consumer<String> action = COMMIT.matcher(text).lookingAt() ? next.getAndSet(null) : null;
    if (action != null) {
      Matcher header = AUTHORIZATION.matcher(text);
      action.accept(header.find() ? header.group(1) : "");
    }
  }

  private static void copy(Socket from, Socket to, Consumer<String> observer) {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      InputStream in = from.getInputStream();
      byte[] buffer = new byte[1 << 16];
      for (int length; (length = in.read(buffer)) > 0; ) {
        observer.accept(new String(buffer, 0, length, ISO_8859_1));
        to.getOutputStream().write(buffer, 0, length);
      }
    } catch (IOException e) {
      // One side has hung up, and so now has the other.
    }
  }
}
