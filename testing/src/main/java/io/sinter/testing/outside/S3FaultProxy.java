package io.sinter.testing.outside;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Stands before an S3 server, to add what MinIO on loopback lacks: distance, faults, and tokens
 * that last seconds. It relays bytes as they are, since signatures cover the headers.
 */
public final class S3FaultProxy implements AutoCloseable {
  /** What becomes of a request. */
  public enum Fault {
    RELAYED,
    DENIED,
    EXPIRED,
    ARCHIVED,
    /** The connection breaks within the body of the reply. */
    CUT
  }

  /** A request's line and its headers. */
  public record Request(String head) {
    public String line() {
      return head.substring(0, head.indexOf('\r'));
    }

    public String token() {
      return header("x-amz-security-token").orElse("");
    }

    Optional<String> header(String name) {
      return head.lines()
          .filter(line -> line.regionMatches(true, 0, name + ":", 0, name.length() + 1))
          .map(line -> line.substring(name.length() + 1).strip())
          .findFirst();
    }
  }

  /** A request that has come. */
  public record RecordedRequest(Request request, Fault fate) {}

  private static final int BUFFER = 64 << 10;
  private static final int BYTES_BEFORE_CUT = 2000;
  private static final int END_OF_HEAD = 0x0d0a0d0a;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<String, Instant> expiries = new ConcurrentHashMap<>();
  private final Queue<RecordedRequest> seen = new ConcurrentLinkedQueue<>();
  private final URI target;
  private final ServerSocket listener;
  private volatile Duration delay = Duration.ZERO;
  private volatile Function<Request, Fault> faults = request -> Fault.RELAYED;

  public S3FaultProxy(URI target) {
    this.target = target;
    try {
      this.listener = new ServerSocket(0, 128, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            inBackground(() -> serve(client));
          }
        });
  }

  public URI uri() {
    return URI.create("http://127.0.0.1:" + listener.getLocalPort());
  }

  public void delay(Duration forEachRequest) {
    delay = forEachRequest;
  }

  public void faults(Function<Request, Fault> fates) {
    faults = fates;
  }

  /** MinIO's own tokens last fifteen minutes at least. */
  public void expire(String token, Instant time) {
    expiries.put(token, time);
  }

  /** The requests since the last call. */
  public List<RecordedRequest> drain() {
    return Stream.generate(seen::poll).takeWhile(Objects::nonNull).toList();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private void serve(Socket client) throws IOException {
    try (client;
        Socket server = new Socket(target.getHost(), target.getPort())) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      AtomicBoolean cut = new AtomicBoolean();
      inBackground(() -> relayReplies(server, client, cut));
      InputStream in = new BufferedInputStream(client.getInputStream(), BUFFER);
      while (true) {
        Request request = readHead(in);
        long length = Long.parseLong(request.header("content-length").orElse("0"));
        boolean expired =
            Instant.now().isAfter(expiries.getOrDefault(request.token(), Instant.MAX));
        Fault fate = expired ? Fault.EXPIRED : faults.apply(request);
        seen.add(new RecordedRequest(request, fate));
        LockSupport.parkNanos(delay.toNanos());
        if (fate != Fault.RELAYED && fate != Fault.CUT) {
          in.skipNBytes(request.header("expect").isPresent() ? 0 : length);
          client.getOutputStream().write(refusal(request, fate).getBytes(ISO_8859_1));
          return;
        }
        cut.set(fate == Fault.CUT);
        server.getOutputStream().write(request.head().getBytes(ISO_8859_1));
        copy(in, server.getOutputStream(), length);
      }
    }
  }

  private static void relayReplies(Socket server, Socket client, AtomicBoolean cut)
      throws IOException {
    try (client) {
      byte[] buffer = new byte[BUFFER];
      for (int count; (count = server.getInputStream().read(buffer)) > 0; ) {
        if (cut.get() && count > BYTES_BEFORE_CUT) {
          client.getOutputStream().write(buffer, 0, BYTES_BEFORE_CUT);
          return;
        }
        client.getOutputStream().write(buffer, 0, count);
      }
    }
  }

  private static Request readHead(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    for (int lastFour = 0; lastFour != END_OF_HEAD; ) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException();
      }
      head.append((char) next);
      lastFour = (lastFour << 8) | next;
    }
    return new Request(head.toString());
  }

  private static void copy(InputStream in, OutputStream out, long length) throws IOException {
    for (long left = length; left > 0; left -= BUFFER) {
      out.write(in.readNBytes((int) Math.min(left, BUFFER)));
    }
  }

  /** As Amazon S3 words it. */
  private static String refusal(Request request, Fault fate) {
    String body =
        switch (fate) {
          case EXPIRED ->
              "<Error><Code>ExpiredToken</Code><Message>The provided token has expired.</Message></Error>";
          case ARCHIVED ->
              "<Error><Code>InvalidObjectState</Code><Message>The operation is not valid for the object's storage class</Message></Error>";
          default -> "<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>";
        };
    return "HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s"
        .formatted(
            fate == Fault.EXPIRED ? "400 Bad Request" : "403 Forbidden",
            body.length(),
            request.line().startsWith("HEAD") ? "" : body);
  }

  private interface Transfer {
    void run() throws IOException;
  }

  private void inBackground(Transfer transfer) {
    threads.execute(
        () -> {
          try {
            transfer.run();
          } catch (IOException e) {
            // Every transfer ends so, when one side closes its socket.
          }
        });
  }
}
