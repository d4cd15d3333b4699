package io.sinter.cluster.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sinter.cluster.catalog.AccessDelegation;
import io.sinter.cluster.catalog.TableName;
import io.sinter.engine.internal.storage.Causes;
import io.sinter.engine.internal.storage.FrozenTable;
import io.sinter.engine.internal.storage.OutputFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.UUID;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** Tries a table's storage with the access that a run would have. It leaves no file behind. */
record StorageProbe(TableName name, FrozenTable table, ClockSkewCheck clocks) {
  static final String ACCESS = "storage-access";
  static final String READ = "storage-read";
  static final String WRITE = "storage-write";

  DoctorCheck access(AccessDelegation.Finding found) {
    String grant =
        switch (found.grant()) {
          case VENDED_CREDENTIALS -> "The catalog vends credentials for %s.";
          case REMOTE_SIGNING -> "The catalog signs Sinter's requests to the storage of %s.";
          case NONE -> "The catalog grants no access to the storage of %s, so Sinter uses its own.";
        };
    String asking =
        found.header().isEmpty()
            ? "Sinter asks for none."
            : "Sinter asks for " + found.header() + ".";
    String refusal =
        found.refusal() == null
            ? ""
            : " The catalog refused to vend credentials: " + found.refusal();
    return DoctorCheck.ok(ACCESS, grant.formatted(name) + " " + asking + refusal);
  }

  DoctorCheck read() {
    Snapshot head = table.currentSnapshot();
    String location =
        head == null || head.manifestListLocation() == null
            ? table.metadata().metadataFileLocation()
            : head.manifestListLocation();
    try (InputStream in = table.io().newInputFile(location).newStream()) {
      return in.read() < 0
          ? DoctorCheck.failed(READ, "%s of %s is empty.".formatted(location, name))
          : DoctorCheck.ok(READ, "Read a file of " + name + ".");
    } catch (IOException | RuntimeException e) {
      return DoctorCheck.failed(READ, "Cannot read a file of " + name + ": " + Causes.describe(e));
    }
  }

  DoctorCheck write() {
    String folder = OutputFiles.ownFolder(table) + "/";
    String file = folder + "doctor-" + UUID.randomUUID();
    byte[] content = "Written by Sinter's doctor. It is safe to delete.\n".getBytes(UTF_8);
    Instant start = clocks.now();
    DoctorCheck outcome;
    String step = "write";
    try {
      try (OutputStream out = table.io().newOutputFile(file).create()) {
        out.write(content);
      }
      step = "read back";
      try (InputStream in = table.io().newInputFile(file).newStream()) {
        if (!Arrays.equals(in.readAllBytes(), content)) {
          throw new IOException("its content differs from what was written");
        }
      }
      outcome = list(folder, file, start);
    } catch (IOException | RuntimeException e) {
      outcome =
          DoctorCheck.failed(WRITE, "Cannot %s %s: %s".formatted(step, file, Causes.describe(e)));
    }
    try {
      table.io().deleteFile(file);
    } catch (RuntimeException e) {
      if (outcome.status() != DoctorCheck.Status.FAILED) {
        return DoctorCheck.warning(
            WRITE,
            "Wrote %s and cannot delete it, so cleanup will not work: %s"
                .formatted(file, Causes.describe(e)));
      }
    }
    return outcome;
  }

  private DoctorCheck list(String folder, String file, Instant start) {
    String cause = "the listing does not include a file that was just written";
    try {
      if (!(table.io() instanceof SupportsPrefixOperations prefixes)) {
        throw new UnsupportedOperationException("its FileIO cannot list files");
      }
      for (FileInfo listed : prefixes.listPrefix(folder)) {
        // A listing may spell the folder differently.
        if (listed.location().endsWith(file.substring(folder.length()))) {
          if (listed.createdAtMillis() > 0) {
            clocks.compare(
                "the storage of " + name, start, Instant.ofEpochMilli(listed.createdAtMillis()));
          }
          return DoctorCheck.ok(WRITE, "Wrote, listed and deleted a file in " + folder);
        }
      }
    } catch (RuntimeException e) {
      cause = Causes.describe(e);
    }
    return DoctorCheck.warning(
        WRITE, "Cannot list %s, so orphan removal will not work: %s".formatted(folder, cause));
  }
}
