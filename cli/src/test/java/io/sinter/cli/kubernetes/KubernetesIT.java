package io.sinter.cli.kubernetes;

import static io.sinter.cli.kubernetes.Manifests.nameOf;
import static io.sinter.cli.kubernetes.Manifests.named;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.cli.CommandResult;
import io.sinter.cli.ServerFixture;
import io.sinter.cli.YamlText;
import io.sinter.cli.config.ClusterSettings;
import io.sinter.cli.config.Configuration;
import io.sinter.cli.config.Setting;
import io.sinter.cli.config.SettingSources;
import io.sinter.cli.kubernetes.Manifests.Pod;
import io.sinter.cluster.member.JoinSettings;
import io.sinter.cluster.member.NodeRole;
import io.sinter.testing.TableFiles;
import io.sinter.testing.outside.PackagedSinter;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The distribution's manifests, held against a real API server and against Sinter itself. */
class KubernetesIT extends ServerFixture {
  private static final String PROXY = "sinter-proxy";
  private static final String WORKER = "sinter-worker";
  private static final Duration DRAINING = Duration.ofSeconds(45);

  private Path home;
  private ApiServer kubernetes;
  private Manifests manifests;

  /** Installs the example as the manual says, and then with its components. */
  @BeforeAll
  void install() throws Exception {
    kubernetes = new ApiServer(folder.resolve("kubernetes"));
    home = PackagedSinter.unpack(folder.resolve("unpacked")).home();
    Path example = home.resolve("k8s/example");
    Files.write(
        example.resolve("secrets.env"),
        List.of(
            "SINTER_ADMIN_TOKEN=" + server.adminToken(),
            "SINTER_READ_TOKEN=" + READ_TOKEN,
            "SINTER_SECRET_KEY=" + "k".repeat(64),
            "SINTER_STORE_PASSWORD=unused"));
    kubernetes.awaitReady();
    kubernetes.apply(build(example)).succeeded();
    // A controller would make it, and none runs.
    kubernetes.kubectl("create", "serviceaccount", "default").succeeded();

    Path kustomization = example.resolve("kustomization.yaml");
    Files.writeString(
        kustomization, Files.readString(kustomization).replaceAll("(?m)^#(components|  -)", "$1"));
    manifests = new Manifests(YamlText.documents(build(example)));
    // Its kind is the Prometheus Operator's, which this API server does not have.
    kubernetes.apply(manifests.without("ServiceMonitor")).succeeded();
  }

  @AfterAll
  void stopKubernetes() {
    kubernetes.close();
  }

  @Test
  void baseAppliesByItself() {
    kubernetes.kubectl("create", "namespace", "plain").succeeded();

    assertThat(
            kubernetes
                .kubectl(
                    "apply",
                    "--namespace=plain",
                    "--validate=strict",
                    "--kustomize=" + home.resolve("k8s/base"))
                .succeeded()
                .out())
        .contains("deployment.apps/sinter-proxy created", "deployment.apps/sinter-worker created");
  }

  @Test
  void everyPodIsAdmittedAsRestrictedAndHasAReadOnlyRoot() throws IOException {
    assertThat(manifests.pods())
        .extracting(Pod::name)
        .containsExactlyInAnyOrder(PROXY, WORKER, "sinter-full");
    for (Pod pod : manifests.pods()) {
      assertThat(kubernetes.apply(asPod(pod, pod.name())).succeeded().out()).contains("created");
      assertThat(pod.container().at("/securityContext/readOnlyRootFilesystem").asBoolean())
          .isTrue();
      assertThat(pod.volumeAt("/tmp").has("emptyDir")).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "runAsNonRoot":true  | "runAsNonRoot":false  | violates PodSecurity "restricted
          "readinessProbe"     | "readynessProbe"      | unknown field
          "containerPort":8182 | "containerPort":81820 | must be between 1 and 65535
          """)
  void brokenManifestIsRefused(String right, String wrong, String words) throws IOException {
    CommandResult refused =
        kubernetes.apply(asPod(manifests.pod(WORKER), "broken").replace(right, wrong));

    assertThat(refused.exit()).isNotZero();
    assertThat(refused.err()).contains(words);
    assertThat(refused.out()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"proxy", "worker"})
  void sinterReadsEachNodesSettings(String role) throws IOException {
    Pod pod = manifests.pod("sinter-" + role);

    Configuration config = Configuration.read(sources(pod), Map.of(), Map.of());

    assertThat(pod.args()).containsExactly("serve");
    assertThat(manifests.environment(pod).keySet())
        .filteredOn(name -> !name.matches("POD_NAMESPACE|SINTER_CONFIG|SINTER_JAVA_OPTS"))
        .isSubsetOf(Stream.of(Setting.values()).map(Setting::variable).toList());
    assertThat(config.embedded()).isFalse();
    assertThat(config.store()).startsWith("jdbc:postgresql:");
    assertThat(List.of(config.adminToken(), config.readToken(), config.secretKey()))
        .allMatch(secret -> secret.isPresent());
    assertThat(List.of(config.catalogPort().bind(), config.adminBind())).containsOnly("0.0.0.0");
    assertThat(pod.port("catalog"))
        .isEqualTo(role.equals("proxy") ? config.catalogPort().port() : 0);
    assertThat(pod.port("admin")).isEqualTo(config.adminPort());
    assertThat(pod.volumeAt(config.folder().path()).has("emptyDir")).isTrue();
    assertThat(config.storePassword()).isPresent();
    assertThat(config.membership().roles()).extracting(NodeRole::toString).containsExactly(role);
    assertThat(Duration.ofSeconds(pod.spec().path("terminationGracePeriodSeconds").asLong()))
        .isGreaterThan(config.shutdownDelay().plus(DRAINING));
  }

  @ParameterizedTest
  @ValueSource(strings = {PROXY, WORKER})
  void nodesLookForEachOtherWhereTheHeadlessServiceListsThem(String name) throws IOException {
    Pod pod = manifests.pod(name);
    JsonNode service = manifests.one("Service", "sinter-cluster").path("spec");
    int nodes =
        manifests.all("Deployment").mapToInt(each -> each.at("/spec/replicas").asInt()).sum();

    ClusterSettings membership = Configuration.read(sources(pod), Map.of(), Map.of()).membership();

    assertThat(membership.joining())
        .isEqualTo(
            new JoinSettings(
                "sinter",
                "127.0.0.1",
                pod.port("cluster"),
                List.of(),
                "sinter-cluster.sinter.svc"));
    assertThat(service.path("clusterIP").asText()).isEqualTo("None");
    assertThat(service.path("publishNotReadyAddresses").asBoolean()).isTrue();
    assertThat(membership.minMembers())
        .as("a majority, with one node drained")
        .isBetween(nodes / 2 + 1, nodes - 1);
  }

  @Test
  void monitorSendsTheReadToken() {
    JsonNode credentials =
        manifests.one("ServiceMonitor", "sinter").at("/spec/endpoints/0/authorization/credentials");

    assertThat(manifests.secret(credentials))
        .containsEntry(credentials.path("key").asText(), READ_TOKEN);
  }

  @Test
  void probesAndScrapesAskForRoutesThatNeedNoToken() {
    JsonNode monitor = manifests.one("ServiceMonitor", "sinter").path("spec");
    List<JsonNode> requests =
        Stream.concat(
                Stream.of(PROXY, WORKER)
                    .flatMap(
                        name -> manifests.pod(name).container().findValues("httpGet").stream()),
                monitor.path("endpoints").valueStream())
            .toList();

    assertThat(requests)
        .hasSize(7)
        .allSatisfy(
            request -> {
              assertThat(request.path("port").asText()).isEqualTo("admin");
              assertThat(admin.as(null).send("GET", request.path("path").asText(), "").status())
                  .isEqualTo(200);
            });
    assertThat(
            manifests
                .all("Service")
                .filter(service -> Manifests.selects(monitor.at("/selector/matchLabels"), service)))
        .singleElement()
        .satisfies(
            service -> {
              assertThat(nameOf(service)).isEqualTo("sinter-cluster");
              assertThat(named(service.at("/spec/ports"), "admin").path("targetPort").asText())
                  .isEqualTo("admin");
              assertThat(
                      service
                          .at("/metadata/labels")
                          .path(monitor.path("jobLabel").asText())
                          .asText())
                  .isEqualTo("sinter");
            });
  }

  @ParameterizedTest
  @CsvSource({
    "sinter, sinter-proxy",
    "sinter-admin, sinter-proxy",
    "sinter-cluster, sinter-proxy sinter-worker"
  })
  void serviceSelectsPodsThatHaveItsPorts(String name, String pods) {
    JsonNode service = manifests.one("Service", name).path("spec");

    assertThat(manifests.selectedBy(service.path("selector"))).containsExactly(pods.split(" "));
    for (String pod : pods.split(" ")) {
      for (JsonNode port : service.path("ports")) {
        assertThat(manifests.pod(pod).port(port.path("targetPort").asText()))
            .isEqualTo(port.path("port").asInt());
      }
    }
  }

  @Test
  void onlyNodesMayReachTheClusterPortAndOnlyNodesCountForTheBudget() {
    JsonNode policy = manifests.one("NetworkPolicy", "sinter").path("spec");
    JsonNode budget = manifests.one("PodDisruptionBudget", "sinter").path("spec");

    assertThat(policy.path("ingress"))
        .satisfiesExactly(
            closed -> {
              assertThat(closed.findValuesAsText("port")).containsExactly("cluster");
              assertThat(closed.path("from")).hasSize(1);
              assertThat(closed.at("/from/0").fieldNames())
                  .toIterable()
                  .containsExactly("podSelector");
            },
            open -> assertThat(open.findValuesAsText("port")).containsExactly("catalog", "admin"));
    assertThat(
            List.of(
                policy.path("podSelector"),
                policy.at("/ingress/0/from/0/podSelector"),
                budget.path("selector")))
        .allSatisfy(
            selector ->
                assertThat(manifests.selectedBy(selector.path("matchLabels")))
                    .containsExactly(PROXY, WORKER));
  }

  @Test
  void cronJobsCommandCompactsAnEnabledTable() {
    Table orders = create("orders", 3, "sinter.enabled", "true", "sinter.lite.on-commit", "false");
    Pod job = manifests.pod("sinter-full");
    Map<String, String> environment = manifests.environment(job);
    URI service = URI.create(environment.put("SINTER_URL", server.adminUri().toString()));

    CommandResult.of(environment, job.args().toArray(String[]::new)).succeeded();

    assertThat(TableFiles.data(orders)).hasSize(1);
    assertThat(
            named(manifests.one("Service", service.getHost()).at("/spec/ports"), "admin")
                .path("port")
                .asInt())
        .isEqualTo(service.getPort());
  }

  @Test
  void imageIsThatOfThisReleaseAndHasThePodsUser() throws IOException {
    String image = Files.readString(home.resolve("Containerfile"));
    String release = home.getFileName().toString().replace("sinter-", "/sinter:");

    for (Pod pod : manifests.pods()) {
      JsonNode user = pod.spec().path("securityContext");
      assertThat(image).contains("USER " + user.path("runAsUser") + ":" + user.path("runAsGroup"));
      assertThat(pod.container().path("image").asText()).endsWith(release);
    }
  }

  private String build(Path kustomization) {
    return kubernetes.kubectl("kustomize", kustomization.toString()).succeeded().out();
  }

  /** The pod's variables, and the file that its ConfigMap puts where they say. */
  private SettingSources sources(Pod pod) throws IOException {
    Map<String, String> environment = manifests.environment(pod);
    Path mounted = Path.of(environment.get("SINTER_CONFIG"));
    String map = pod.volumeAt(mounted.getParent()).at("/configMap/name").asText();
    String text =
        manifests.one("ConfigMap", map).path("data").get(mounted.getFileName().toString()).asText();
    return new SettingSources(
        Map.of(), environment, Files.writeString(folder.resolve("mounted.yaml"), text));
  }

  /** Pod Security only warns of a template. It is a pod that it refuses. */
  private static String asPod(Pod pod, String name) {
    ObjectNode object = pod.template().deepCopy();
    object.put("apiVersion", "v1").put("kind", "Pod").withObject("/metadata").put("name", name);
    return object.toString();
  }
}
