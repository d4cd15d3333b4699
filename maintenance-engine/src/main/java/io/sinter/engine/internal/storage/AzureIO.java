package io.sinter.engine.internal.storage;

import com.azure.core.http.rest.PagedResponse;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobListDetails;
import com.azure.storage.blob.models.ListBlobsOptions;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.iceberg.azure.AzureProperties;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/**
 * Azure storage for one scope of credentials, over the Blob API, which accounts with and without a
 * hierarchical namespace both serve. Iceberg's {@code ADLSFileIO} lists names without their
 * container, only logs a delete that failed, and cannot renew a token by loading the table.
 */
final class AzureIO implements DelegateFileIO, AccountedDeletes {
  private static final int DEFAULT_BLOCK_SIZE = 8 << 20;

  private final transient RenewingAzureClient client;
  private final transient AzureFile.BlockSizes blockSizes;

  AzureIO(RenewingStorageAccess access, String scope) {
    Map<String, String> properties = access.current().propertiesFor(scope);
    this.client = new RenewingAzureClient(access, scope);
    this.blockSizes =
        new AzureFile.BlockSizes(
            blockSize(properties, AzureProperties.ADLS_READ_BLOCK_SIZE),
            blockSize(properties, AzureProperties.ADLS_WRITE_BLOCK_SIZE));
  }

  @Override
  public InputFile newInputFile(String location) {
    return newInputFile(location, AzureFile.UNKNOWN_LENGTH);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return new AzureFile(blob(location), blockSizes, length);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new AzureFile(blob(location), blockSizes, AzureFile.UNKNOWN_LENGTH);
  }

  @Override
  public void deleteFile(String location) {
    blob(location).delete();
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    delete(BulkDeletion.toList(locations)).throwIfFailed();
  }

  @Override
  public DeletionResult delete(List<String> locations) {
    return DeletionResult.ofEach(locations, location -> blob(location).delete());
  }

  /** Leaves out directories. The locations are spelt as the prefix is. */
  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    AzureLocation folder = AzureLocation.of(prefix);
    return () -> new Listing(folder);
  }

  @Override
  public void deletePrefix(String prefix) {
    throw new UnsupportedOperationException("Sinter deletes files only by name.");
  }

  private AzureBlob blob(String location) {
    return new AzureBlob(client, AzureLocation.of(location));
  }

  private static int blockSize(Map<String, String> properties, String key) {
    String size = properties.getOrDefault(key, String.valueOf(DEFAULT_BLOCK_SIZE));
    if (!size.matches("[1-9]\\d{0,8}")) {
      throw new IllegalArgumentException(
          "Cannot use %s=%s. Give a number of bytes below a billion.".formatted(key, size));
    }
    return Integer.parseInt(size);
  }

  /** Asks for each page by itself, so that each has the token of the moment. */
  private final class Listing implements Iterator<FileInfo> {
    private final AzureLocation prefix;
    private Iterator<FileInfo> page = Collections.emptyIterator();
    private @Nullable String marker;
    private boolean isLastPage;

    Listing(AzureLocation prefix) {
      this.prefix = prefix;
    }

    @Override
    public boolean hasNext() {
      // A page can be empty before the end.
      while (!page.hasNext() && !isLastPage) {
        PagedResponse<BlobItem> next = nextPage();
        marker = next.getContinuationToken();
        isLastPage = marker == null || marker.isEmpty();
        page = next.getValue().stream().filter(Listing::isFile).map(this::describe).iterator();
      }
      return page.hasNext();
    }

    @Override
    public FileInfo next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      return page.next();
    }

    private PagedResponse<BlobItem> nextPage() {
      ListBlobsOptions options =
          new ListBlobsOptions()
              .setPrefix(prefix.path())
              .setDetails(new BlobListDetails().setRetrieveMetadata(true));
      return client.send(
          "ListBlobs",
          prefix,
          container ->
              container.listBlobs(options, marker, null).iterableByPage().iterator().next());
    }

    private static boolean isFile(BlobItem blob) {
      return !blob.getName().endsWith("/") && !AzureBlob.isDirectory(blob.getMetadata());
    }

    private FileInfo describe(BlobItem blob) {
      return new FileInfo(
          prefix.withPath(blob.getName()).toString(),
          blob.getProperties().getContentLength(),
          blob.getProperties().getLastModified().toInstant().toEpochMilli());
    }
  }
}
