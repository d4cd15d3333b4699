package io.sinter.engine;

import static io.sinter.engine.TestWarehouse.SCHEMA;

import io.sinter.testing.TableWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One table on the reference catalog, as Sinter and as a writer hold it. */
abstract class SharedTable {
  @RegisterExtension static final TestWarehouse WAREHOUSE = TestWarehouse.rest();

  Table table;
  Table theirs;
  TableWriter writer;

  void create(int version) {
    create(version, PartitionSpec.unpartitioned());
  }

  void create(int version, PartitionSpec spec) {
    table =
        WAREHOUSE.table(
            version,
            SCHEMA,
            spec,
            "sinter.small-file-size",
            "4KB",
            "commit.retry.min-wait-ms",
            "1");
    theirs = WAREHOUSE.reopen(table);
    writer = new TableWriter(theirs);
  }
}
