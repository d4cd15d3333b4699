package io.sinter.testing.drivers;

import static java.util.stream.Collectors.joining;

import io.sinter.testing.outside.Events;
import io.sinter.testing.outside.Shell;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.FlinkSink;
import org.apache.iceberg.flink.sink.IcebergSink;

/** The far end of {@code Flink}. Its arguments are the catalog's properties, as KEY=VALUE. */
final class FlinkDriver {
  private static final int EVENTS_PER_CHECKPOINT = 40;
  private static final InternalTypeInfo<RowData> ROW_TYPE =
      InternalTypeInfo.of(FlinkSchemaUtil.convert(Events.SCHEMA));

  private final MiniCluster cluster;
  private final Map<String, String> catalog;

  private FlinkDriver(MiniCluster cluster, Map<String, String> catalog) {
    this.cluster = cluster;
    this.catalog = catalog;
  }

  public static void main(String[] args) {
    Shell.serve(() -> new FlinkDriver(startCluster(), Arguments.properties(args))::answer);
  }

  private static MiniCluster startCluster() throws Exception {
    Map<String, String> settings = new HashMap<>();
    Stream.of(
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host",
            "rest.address",
            "rest.bind-address")
        .forEach(key -> settings.put(key, "127.0.0.1"));
    settings.put("rest.bind-port", "0");
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(Configuration.fromMap(settings))
                .setCommonBindAddress("127.0.0.1")
                .setNumSlotsPerTaskManager(16)
                .build());
    cluster.start();
    return cluster;
  }

  private Object answer(String command, List<String> words) throws Exception {
    if (command.equals("start")) {
      return start(words.get(0), words.get(1), Events.valueOf(words.get(2)), words.get(3));
    }
    JobID job = JobID.fromHexString(words.get(0));
    return switch (command) {
      case "checkpoint" -> checkpoint(job);
      case "crash" -> crash(job);
      case "failures" -> failures(job);
      case "cancel" -> cancel(job);
      default -> throw new IllegalArgumentException("No command " + command);
    };
  }

  private JobID start(String table, String sink, Events events, String checkpoint)
      throws Exception {
    StreamExecutionEnvironment environment =
        new StreamExecutionEnvironment(
            Configuration.fromMap(
                Map.of(
                    "parallelism.default", "1",
                    "execution.checkpointing.interval", "3650d",
                    "execution.checkpointing.dir", Path.of("checkpoints").toUri().toString(),
                    "execution.checkpointing.num-retained", "1000",
                    "execution.checkpointing.externalized-checkpoint-retention",
                        "RETAIN_ON_CANCELLATION",
                    "restart-strategy.type", "fixed-delay",
                    "restart-strategy.fixed-delay.attempts", "3",
                    "restart-strategy.fixed-delay.delay", "0s")));
    DataStream<RowData> rows =
        environment
            .fromSource(source(events), WatermarkStrategy.noWatermarks(), "events")
            .uid("events")
            .map(new Saboteur(), ROW_TYPE)
            .uid("saboteur");
    TableLoader loader =
        TableLoader.fromCatalog(
            CatalogLoader.rest("lake", new org.apache.hadoop.conf.Configuration(), catalog),
            TableIdentifier.parse(table));
    boolean upsert = events == Events.UPSERTS;
    List<String> key = upsert ? List.of("id") : List.of();
    if (sink.equals("FLINK_SINK")) {
      FlinkSink.forRowData(rows)
          .tableLoader(loader)
          .uidPrefix("sink")
          .upsert(upsert)
          .equalityFieldColumns(key)
          .append();
    } else {
      IcebergSink.forRowData(rows)
          .tableLoader(loader)
          .uidSuffix("sink")
          .upsert(upsert)
          .equalityFieldColumns(key)
          .append();
    }
    JobGraph graph = environment.getStreamGraph().getJobGraph();
    if (!checkpoint.isEmpty()) {
      graph.setSavepointRestoreSettings(SavepointRestoreSettings.forPath(checkpoint, false));
    }
    JobID job = cluster.submitJob(graph).get().getJobID();
    awaitRunning(job, 0);
    return job;
  }

  private static DataGeneratorSource<RowData> source(Events events) {
    return new DataGeneratorSource<>(
        n -> {
          Events.Event event = events.event(n);
          return GenericRowData.of(event.id(), event.n(), (int) event.day().toEpochDay());
        },
        Long.MAX_VALUE,
        RateLimiterStrategy.perCheckpoint(EVENTS_PER_CHECKPOINT),
        ROW_TYPE);
  }

  private String checkpoint(JobID job) throws Exception {
    try {
      return cluster.triggerCheckpoint(job).get();
    } catch (ExecutionException e) {
      throw new IllegalStateException("No checkpoint. The job's failures:\n" + failures(job), e);
    }
  }

  private String crash(JobID job) throws Exception {
    int attempt = tasks(job).mapToInt(FlinkDriver::attempt).max().orElseThrow();
    Saboteur.DOOMED.add(job);
    cluster.triggerCheckpoint(job).exceptionally(expected -> "").get();
    awaitRunning(job, attempt + 1);
    return "";
  }

  private String cancel(JobID job) throws Exception {
    cluster.cancelJob(job).get();
    cluster.requestJobResult(job).get();
    return "";
  }

  private String failures(JobID job) throws Exception {
    Stream<ErrorInfo> ofTasks =
        tasks(job)
            .flatMap(task -> task.getExecutionHistory().getHistoricalExecutions().stream())
            .flatMap(execution -> execution.getFailureInfo().stream());
    return Stream.concat(ofTasks, Stream.ofNullable(graph(job).getFailureInfo()))
        .map(ErrorInfo::getExceptionAsString)
        .filter(trace -> !trace.contains(Saboteur.MESSAGE))
        .distinct()
        .collect(joining("\n"));
  }

  private void awaitRunning(JobID job, int attempt) throws Exception {
    while (graph(job).getState() != JobStatus.RUNNING
        || !tasks(job)
            .allMatch(
                task ->
                    attempt(task) >= attempt
                        && task.getExecutionState() == ExecutionState.RUNNING)) {
      if (graph(job).getState().isTerminalState()) {
        throw new IllegalStateException("The job has ended:\n" + failures(job));
      }
      Thread.sleep(100);
    }
  }

  private AccessExecutionGraph graph(JobID job) throws Exception {
    return cluster.getExecutionGraph(job).get();
  }

  private Stream<AccessExecutionVertex> tasks(JobID job) throws Exception {
    return graph(job).getAllVertices().values().stream()
        .flatMap(vertex -> Stream.of(vertex.getTaskVertices()));
  }

  private static int attempt(AccessExecutionVertex task) {
    return task.getCurrentExecutionAttempt().getAttemptNumber();
  }

  /** Passes rows on, and fails the next checkpoint of a doomed job. */
  private static final class Saboteur extends RichMapFunction<RowData, RowData>
      implements CheckpointedFunction {
    static final String MESSAGE = "The test crashes this task";
    static final Set<JobID> DOOMED = ConcurrentHashMap.newKeySet();

    @Override
    public RowData map(RowData row) {
      return row;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {
      if (DOOMED.remove(getRuntimeContext().getJobInfo().getJobId())) {
        throw new IllegalStateException(MESSAGE);
      }
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {}
  }
}
