package io.sinter.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.FormatMethod;
import io.sinter.cluster.store.Store;
import io.sinter.testing.ReferenceCatalog;
import io.sinter.testing.outside.ChildProcess;
import io.sinter.testing.outside.PackagedSinter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Cuts the leader off from the other two nodes, while all three still reach the catalog, the store
 * and the writers. It all happens in new namespaces, which have no way to the machine's network.
 */
@Timeout(600)
class PartitionIT {
  private static final String HUB = "10.77.0.1";

  @Test
  void minorityForwardsAndMajorityMaintainsUntilTheyMeetAgain(
      @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder) {
    List<String> command =
        List.of(
            "unshare",
            "--user",
            "--map-root-user",
            "--net",
            "--pid",
            "--fork",
            "--kill-child",
            "--mount-proc",
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-Dsinter.test.archive=" + System.getProperty("sinter.test.archive"),
            "-cp",
            System.getProperty("java.class.path"),
            Inside.class.getName());
    try (ChildProcess inside = new ChildProcess(folder, Map.of(), command)) {
      assertThat(inside.awaitSuccess()).contains("The cluster has healed.");
    }
  }

  /** The first process of the namespaces. Its network routes between those of the nodes. */
  static final class Inside {
    private static final Path FOLDER = Path.of("").toAbsolutePath();

    private Inside() {}

    public static void main(String[] args) {
      try {
        run();
        System.out.println("The cluster has healed.");
        System.exit(0);
      } catch (Exception | AssertionError e) {
        e.printStackTrace(System.err);
        System.exit(1);
      }
    }

    private static void run() throws IOException {
      shell("ip link set lo up; ip address add %s/32 dev lo", HUB);
      Files.writeString(Path.of("/proc/sys/net/ipv4/ip_forward"), "1");
      ReferenceCatalog upstream = ReferenceCatalog.startOn(HUB, FOLDER);
      ConcurrentWriters traffic = new ConcurrentWriters(upstream.client());
      PackagedSinter sinter = PackagedSinter.shared();
      Map<String, String> settings =
          Map.of(
              "SINTER_UPSTREAM", upstream.uri().toString(),
              "SINTER_STORE", Store.urlIn(FOLDER),
              "SINTER_JOIN", "10.77.1.2,10.77.2.2,10.77.3.2");
      List<NodeProcess> nodes = new ArrayList<>();
      for (int n = 1; n <= 3; n++) {
        nodes.add(
            new NodeProcess(
                sinter.under("nsenter", "--net", "--target", String.valueOf(newNetwork(n))),
                FOLDER.resolve("node" + n),
                "10.77." + n + ".2:5701",
                settings,
                traffic));
      }
      NodeProcess.startTogether(nodes);
      traffic.start();
      traffic.awaitRewrites();
      NodeProcess cut = NodeProcess.find(nodes, "leader", "true");
      List<NodeProcess> rest = nodes.stream().filter(node -> !node.equals(cut)).toList();

      blackhole("add", cut, rest);
      NodeProcess.awaitWhole(List.of(cut));
      NodeProcess.awaitWhole(rest);

      assertThat(cut.admin().get("/api/v1/cluster").path("quorum").asBoolean()).isFalse();
      assertThat(NodeProcess.find(rest, "leader", "true")).isIn(rest);
      traffic.awaitRewrites();
      traffic.awaitRewrites();
      assertThat(cut.members().at("/0/load/runs").asInt(-1)).isZero();
      traffic.verify();

      blackhole("delete", cut, rest);
      NodeProcess.awaitWhole(nodes);

      traffic.awaitRewrites();
      traffic.awaitStatements();
      traffic.verify();
    }

    /**
     * Makes the network 10.77.n.0, and gives the id of a process that keeps it alive. A writer is
     * known by its address, so all networks see the same one.
     */
    private static long newNetwork(int n) {
      ChildProcess keeper =
          new ChildProcess(
              FOLDER, Map.of(), List.of("unshare", "--net", "sh", "-c", "echo made; exec cat"));
      keeper.awaitOutput(Pattern.compile("made"));
      shell(
          """
          ip link add hub%1$d type veth peer name node netns %2$d
          ip address add 10.77.%1$d.1/24 dev hub%1$d
          ip link set hub%1$d up
          ip route replace 10.77.%1$d.0/24 dev hub%1$d src %3$s
          nsenter --net --target %2$d sh -ec '
            ip link set lo up
            ip address add 10.77.%1$d.2/24 dev node
            ip link set node up
            ip route add default via 10.77.%1$d.1'
          """,
          n, keeper.pid(), HUB);
      return keeper.pid();
    }

    private static void blackhole(String verb, NodeProcess one, List<NodeProcess> others) {
      for (NodeProcess other : others) {
        shell(
            "ip rule %1$s from %2$s to %3$s blackhole; ip rule %1$s from %3$s to %2$s blackhole",
            verb, one.host(), other.host());
      }
    }

    @FormatMethod
    private static void shell(String script, Object... values) {
      try (ChildProcess shell =
          new ChildProcess(FOLDER, Map.of(), List.of("sh", "-ec", String.format(script, values)))) {
        shell.awaitSuccess();
      }
    }
  }
}
