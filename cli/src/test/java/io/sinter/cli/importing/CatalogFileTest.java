package io.sinter.cli.importing;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.cli.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogFileTest {
  private static final Path SAMPLES = Path.of("src/test/resources/catalogs");

  /** What every sample says, each in its own program's words. */
  private static final Map<String, String> LAKE =
      Map.of(
          "uri", "https://polaris.example.com/api/catalog",
          "warehouse", "analytics",
          "credential", "robot:0123=hunter2",
          "scope", "PRINCIPAL_ROLE:ALL",
          "oauth2-server-uri", "https://login.example.com/token",
          "s3.endpoint", "http://minio:9000",
          "s3.path-style-access", "true",
          "s3.access-key-id", "007",
          "s3.secret-access-key", "hunter2/hunter2",
          "client.region", "eu-west-1");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "spark-defaults.conf, lake, client.factory",
    "lake.properties, lake, iceberg.rest-catalog.nested-namespace-enabled",
    "pyiceberg.yaml, lake, s3.connect-timeout",
    "sink.json, events-sink, client.factory",
    "destination.json, olake_iceberg, aws_profile"
  })
  void everyKindOfFileGivesTheSameCatalogHoweverItWasSaved(
      String sample, String name, String leftOut) throws IOException {
    String text = Files.readString(SAMPLES.resolve(sample));

    for (byte[] saved :
        List.of(
            text.getBytes(UTF_8),
            text.getBytes(UTF_16),
            ("\uFEFF" + text.replace("\n", "  \r\n\r\n")).getBytes(UTF_8))) {
      ImportedCatalog catalog =
          CatalogFile.read(Files.write(folder.resolve("lake.txt"), saved)).choose(null, null);

      assertThat(catalog).isEqualTo(new ImportedCatalog(name, "rest", LAKE, List.of(leftOut)));
    }
    assertThat(
            CommandResult.of(Map.of(), "catalog", "list", "--from", SAMPLES + "/" + sample)
                .succeeded()
                .out())
        .contains("warehouse = analytics", "credential = (hidden)", leftOut + " is not imported")
        .doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      spark.sql.catalog.a.catalog-impl org.apache.iceberg.rest.RESTCatalog;spark.sql.catalog.a.rest.sigv4-enabled = TRUE | rest.auth.type=sigv4
      name=sink;iceberg.catalog.type=rest;iceberg.catalog.token=t | token=t
      {"iceberg.catalog.type": "rest", /* why */ "iceberg.catalog.rest-page-size": 50,} | rest-page-size=50
      {"s": {"info": {"name": "s", "config": {"iceberg.catalog.type": "REST", "iceberg.catalog.token": "t"}}}} | token=t
      connector.name=iceberg;iceberg.catalog.type=rest;iceberg.rest-catalog.http-headers=Polaris-Realm: r, X-Id: a:b | header.Polaris-Realm=r;header.X-Id=a:b
      connector.name=iceberg;iceberg.catalog.type=rest;iceberg.rest-catalog.security=SIGV4;s3.region=r;s3.aws-access-key=k | rest.auth.type=sigv4;client.region=r;rest.signing-region=r;s3.access-key-id=k;rest.access-key-id=k;header.X-Iceberg-Access-Delegation=
      catalog:;  a:;    auth:;      type: oauth2;      oauth2: {client_id: i, client_secret: s, token_url: u} | credential=i:s;oauth2-server-uri=u
      Catalog:;  a:;    rest.sigv4-enabled: True;    client.access-key-id: k | rest.auth.type=sigv4;s3.access-key-id=k;rest.access-key-id=k
      catalog:;  a:;    s3:;      endpoint: e;      force-virtual-addressing: yes | s3.endpoint=e
      {"writer": {"catalog_type": "s3tables", "aws_region": "r", "token": ""}} | rest.auth.type=sigv4;rest.signing-name=s3tables;client.region=r;rest.signing-region=r
      {"writer": {"catalog_type": "unity", "rest_auth_type": "Personal Access Token (PAT)", "token": "t"}} | token=t
      {"catalog_type": "rest", "s3_endpoint": "minio:9000", "s3_use_ssl": true} | s3.endpoint=https://minio:9000;s3.path-style-access=true
      """)
  void otherSpellingsAreTranslated(String lines, String expected) throws IOException {
    assertThat(read(lines).choose(null, null).properties().entrySet())
        .map(Object::toString)
        .containsExactlyInAnyOrder(expected.split(";"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      spark.sql.catalog.a.type rest;spark.sql.catalog.a.uri x;spark.sql.catalog.b.type rest | several catalogs: a (rest), b (rest). Choose one with --pick
      spark.sql.catalog.a org.apache.iceberg.spark.SparkCatalog | no REST catalog, only a (hive)
      spark.sql.catalog.spark_catalog org.apache.spark.sql.delta.catalog.DeltaCatalog | only spark_catalog (delta)
      connector.name=postgresql | only settings (postgresql)
      connector.name=iceberg | only settings (hive_metastore)
      catalog:;  a: {uri: "thrift://h"};  b: {type: glue} | only a (hive), b (glue)
      {"iceberg.catalog.catalog-impl": "org.apache.iceberg.aws.glue.GlueCatalog"} | only iceberg (glue)
      {"writer": {"iceberg_s3_path": "s3://b"}} | only olake_iceberg (glue)
      spark.master local | describes no catalog
      {"type": "PARQUET", "writer": {"local_path": "x"}} | describes no catalog
      {;"token": hunter2} | line 2: it is not one JSON value
      {"catalog_type": "rest", "token": "a", "token": "hunter2"} | each key set once
      catalog:;  a:;    token: "hunter2 | not YAML
      catalog:;  a:;    token: [hunter2] | line 3: token takes a single value
      catalog:;  a: &loop {b: *loop} | takes a single value
      catalog:;  uri: hunter2 | line 2: expected "key: value" lines
      catalog:;  a: {token: a, TOKEN: hunter2} | "TOKEN" is set twice
      connector.name=iceberg;iceberg.rest-catalog.http-headers=hunter2 | http-headers is not a list
      """)
  void fileThatCannotBeUsedGetsOneLineWithNoSecret(String lines, String message) {
    assertThatThrownBy(() -> read(lines).choose(null, null))
        .isInstanceOf(IllegalArgumentException.class)
        .message()
        .contains("settings", message)
        .hasLineCount(1)
        .doesNotContain("hunter2");
  }

  @Test
  void oneOfSeveralIsChosenByName() throws IOException {
    CatalogFile file =
        read("catalog:;  a: {uri: 'http://a'};  b: {uri: 'http://b'};  c: {type: sql}");

    assertThat(file.choose("B", "a").name()).isEqualTo("b");
    assertThat(file.choose(null, "a").name()).isEqualTo("a");
    assertThatThrownBy(() -> file.choose(null, "lake")).hasMessageContaining("--pick");
    assertThatThrownBy(() -> file.choose(null, "c"))
        .hasMessageContaining("no REST catalog named c");
    assertThatThrownBy(() -> file.choose("c", null))
        .hasMessageContaining("no REST catalog named c");
  }

  private CatalogFile read(String lines) throws IOException {
    return CatalogFile.read(
        Files.writeString(folder.resolve("settings"), lines.replace(';', '\n')));
  }
}
