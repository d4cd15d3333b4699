package io.sinter.engine.internal.storage;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.rest.Response;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.storage.blob.models.BlobDownloadContentResponse;
import com.azure.storage.blob.models.BlobErrorCode;
import com.azure.storage.blob.models.BlobProperties;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.specialized.BlockBlobClient;
import io.sinter.engine.internal.storage.DeletionResult.Space;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/** The requests about one blob. A directory, which the Blob API shows as a blob, is no file. */
record AzureBlob(RenewingAzureClient client, AzureLocation location) {
  private static final HttpHeaderName PERMANENT =
      HttpHeaderName.fromString("x-ms-delete-type-permanent");

  /** Some of a file's bytes, which are none past its end, and the length of the whole. */
  @SuppressWarnings("ArrayRecordComponent")
  record Range(byte[] bytes, long fileLength) {}

  /** A hierarchical namespace marks its directories so, and Hadoop does in a flat one. */
  static boolean isDirectory(@Nullable Map<String, String> metadata) {
    return metadata != null
        && metadata.entrySet().stream()
            .anyMatch(
                entry ->
                    entry.getKey().equalsIgnoreCase("hdi_isfolder")
                        && Boolean.parseBoolean(entry.getValue()));
  }

  /** Throws {@link NotFoundException} unless there is a file. */
  long length() {
    BlobProperties properties = properties();
    if (isDirectory(properties.getMetadata())) {
      throw new NotFoundException("Cannot read %s: it is a directory", location);
    }
    return properties.getBlobSize();
  }

  /** Gives fewer bytes only at the end of the file. */
  Range read(long position, int count) {
    return send(
        "GetBlob",
        blob -> {
          BlobDownloadContentResponse answer;
          try {
            answer =
                blob.downloadContentWithResponse(
                    null, null, new BlobRange(position, (long) count), false, null, Context.NONE);
          } catch (BlobStorageException e) {
            if (BlobErrorCode.INVALID_RANGE.equals(e.getErrorCode())) {
              return new Range(new byte[0], length());
            }
            throw e;
          }
          String range = answer.getDeserializedHeaders().getContentRange();
          return range != null && answer.getDeserializedHeaders().getContentLength() > 0
              ? new Range(
                  answer.getValue().toBytes(),
                  Long.parseLong(range.substring(range.indexOf('/') + 1)))
              : new Range(new byte[0], length());
        });
  }

  void write(byte[] bytes) {
    send("PutBlob", blob -> blob.upload(BinaryData.fromBytes(bytes), true));
  }

  void stageBlock(String id, byte[] bytes) {
    send(
        "PutBlock",
        blob -> {
          blob.stageBlock(id, BinaryData.fromBytes(bytes));
          return id;
        });
  }

  void commitBlocks(List<String> ids) {
    send("PutBlockList", blob -> blob.commitBlockList(ids, true));
  }

  /** It looks first, because Azure would delete an empty directory too. */
  Space delete() {
    try {
      BlobProperties properties = properties();
      if (isDirectory(properties.getMetadata())) {
        throw new IllegalStateException("Cannot delete " + location + ": it is a directory.");
      }
      Response<Void> answer =
          send("DeleteBlob", blob -> blob.deleteWithResponse(null, null, null, Context.NONE));
      boolean isSoft = "false".equalsIgnoreCase(answer.getHeaders().getValue(PERMANENT));
      return isSoft || properties.getVersionId() != null ? Space.RETAINED : Space.FREED;
    } catch (NotFoundException e) {
      return Space.FREED;
    }
  }

  private BlobProperties properties() {
    return send("GetBlobProperties", BlockBlobClient::getProperties);
  }

  private <T> T send(String operation, Function<BlockBlobClient, T> request) {
    if (location.path().isEmpty()) {
      throw new NotFoundException("Cannot read %s: it is a container", location);
    }
    return client.send(
        operation,
        location,
        container -> request.apply(container.getBlobClient(location.path()).getBlockBlobClient()));
  }
}
