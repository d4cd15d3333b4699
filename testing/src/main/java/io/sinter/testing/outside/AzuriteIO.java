package io.sinter.testing.outside;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;

/**
 * Whole files in {@link Azurite} by plain HTTP, so that tests share no storage code with Sinter.
 */
public final class AzuriteIO implements FileIO {
  static final String CONTAINER_URL = "azurite.container";
  static final String TOKEN = "azurite.token";

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final Pattern NAME = Pattern.compile("<Name>([^<]*)</Name>");

  private Map<String, String> properties = Map.of();

  @Override
  public void initialize(Map<String, String> given) {
    properties = Map.copyOf(given);
  }

  @Override
  public Map<String, String> properties() {
    return properties;
  }

  @Override
  public InputFile newInputFile(String location) {
    return new InMemoryInputFile(location, get(location));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new OutputFile() {
      @Override
      public PositionOutputStream create() {
        return new Upload(location);
      }

      @Override
      public PositionOutputStream createOrOverwrite() {
        return create();
      }

      @Override
      public String location() {
        return location;
      }

      @Override
      public InputFile toInputFile() {
        return newInputFile(location);
      }
    };
  }

  @Override
  public void deleteFile(String location) {
    send("DELETE", name(location), "", new byte[0]);
  }

  public byte[] get(String location) {
    return send("GET", name(location), "", new byte[0]);
  }

  /** {@code headers} are names and values by turns. */
  public void put(String location, byte[] content, String... headers) {
    send(
        "PUT",
        name(location),
        "",
        content,
        Stream.concat(Stream.of("x-ms-blob-type", "BlockBlob"), Stream.of(headers))
            .toArray(String[]::new));
  }

  public void archive(String location) {
    send("PUT", name(location), "comp=tier", new byte[0], "x-ms-access-tier", "Archive");
  }

  /** The locations of the first 5,000 blobs below a folder, with those of directories. */
  public List<String> list(String folder) {
    String root = folder.substring(0, folder.length() - name(folder).length());
    String query = "restype=container&comp=list&prefix=" + encode(name(folder) + "/");
    return NAME.matcher(new String(send("GET", "", query, new byte[0]), UTF_8))
        .results()
        .map(name -> root + name.group(1))
        .toList();
  }

  byte[] send(String method, String blob, String query, byte[] body, String... headers) {
    String url =
        requireNonNull(properties.get(CONTAINER_URL))
            + (blob.isEmpty() ? "" : "/" + encode(blob))
            + "?"
            + properties.get(TOKEN)
            + (query.isEmpty() ? "" : "&" + query);
    return send(method, URI.create(url), body, headers);
  }

  static byte[] send(String method, URI uri, byte[] body, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(uri).method(method, HttpRequest.BodyPublishers.ofByteArray(body));
    if (headers.length > 0) {
      request.headers(headers);
    }
    HttpResponse<byte[]> answer =
        HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray()).join();
    if (answer.statusCode() == 404) {
      throw new NotFoundException("%s", uri.getPath());
    } else if (answer.statusCode() >= 300) {
      throw new IllegalStateException(method + " " + uri + ": " + new String(answer.body(), UTF_8));
    }
    return answer.body();
  }

  private static String name(String location) {
    return location.split("/", 4)[3];
  }

  private static String encode(String name) {
    return URLEncoder.encode(name, UTF_8).replace("+", "%20").replace("%2F", "/");
  }

  private final class Upload extends PositionOutputStream {
    private final String location;
    private final ByteArrayOutputStream content = new ByteArrayOutputStream();

    Upload(String location) {
      this.location = location;
    }

    @Override
    public long getPos() {
      return content.size();
    }

    @Override
    public void write(int value) {
      content.write(value);
    }

    @Override
    public void write(byte[] source, int offset, int length) {
      content.write(source, offset, length);
    }

    @Override
    public void close() {
      put(location, content.toByteArray());
    }
  }
}
