package io.sinter.testing.drivers;

import static java.util.stream.Collectors.joining;

import io.sinter.testing.outside.Ports;
import io.sinter.testing.outside.Shell;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.Future;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.connect.cli.ConnectStandalone;
import org.apache.kafka.connect.runtime.Herder;
import org.apache.kafka.connect.runtime.rest.entities.ConnectorInfo;
import org.apache.kafka.connect.runtime.rest.entities.ConnectorStateInfo;
import org.apache.kafka.connect.util.FutureCallback;

/**
 * The far end of {@code KafkaConnect}. Its arguments are the catalog's properties, as KEY=VALUE. A
 * connector and its topic have the name of their table.
 */
final class KafkaDriver {
  private final String broker;
  private final Map<String, String> catalog;
  private final Herder connect;
  private final Admin admin;
  private final Producer<String, String> producer;

  private KafkaDriver(String broker, Map<String, String> catalog) {
    Map<String, Object> client = Map.of("bootstrap.servers", broker);
    this.broker = broker;
    this.catalog = catalog;
    this.connect = startWorker(broker);
    this.admin = Admin.create(client);
    this.producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer());
  }

  public static void main(String[] args) {
    Shell.serve(() -> new KafkaDriver(startBroker(), Arguments.properties(args))::answer);
  }

  private static String startBroker() throws Exception {
    String broker = "127.0.0.1:" + Ports.free();
    String controller = "127.0.0.1:" + Ports.free();
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "process.roles", "broker,controller",
            "node.id", "1",
            "controller.quorum.voters", "1@" + controller,
            "controller.listener.names", "CONTROLLER",
            "listeners", "PLAINTEXT://" + broker + ",CONTROLLER://" + controller,
            "log.dirs", Path.of("kafka").toAbsolutePath().toString(),
            "log.cleaner.dedupe.buffer.size", "2097152",
            "group.initial.rebalance.delay.ms", "0"));
    for (String topic : List.of("offsets.topic", "transaction.state.log")) {
      settings.setProperty(topic + ".replication.factor", "1");
      settings.setProperty(topic + ".num.partitions", "1");
    }
    settings.setProperty("transaction.state.log.min.isr", "1");
    try (Writer file = Files.newBufferedWriter(Path.of("broker.properties"))) {
      settings.store(file, null);
    }
    String[] format = {"format", "-c", "broker.properties", "--cluster-id=" + Uuid.randomUuid()};
    StorageTool.execute(format, System.err);
    new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM).startup();
    return broker;
  }

  private static Herder startWorker(String broker) {
    Map<String, String> settings =
        Map.of(
            "bootstrap.servers", broker,
            "listeners", "http://127.0.0.1:" + Ports.free(),
            "plugin.discovery", "service_load",
            "offset.storage.file.filename", "connect.offsets",
            // An idle task polls, and so answers the coordinator, only this often.
            "offset.flush.interval.ms", "200",
            "key.converter", "org.apache.kafka.connect.storage.StringConverter",
            "value.converter", "org.apache.kafka.connect.json.JsonConverter",
            "value.converter.schemas.enable", "false");
    return new ConnectStandalone().startConnect(new HashMap<>(settings)).herder();
  }

  private Object answer(String command, List<String> words) throws Exception {
    String name = words.get(0);
    switch (command) {
      case "start" -> start(name);
      case "produce" -> produce(name, words.get(1));
      case "stop" -> stop(name);
      case "replay" -> replay(name);
      case "failures" -> {
        return failures(name);
      }
      default -> throw new IllegalArgumentException("No command " + command);
    }
    return "";
  }

  private void start(String name) throws Exception {
    admin
        .createTopics(
            List.of(new NewTopic(name, 1, (short) 1), new NewTopic(control(name), 1, (short) 1)))
        .all()
        .get();
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "name",
                name,
                "connector.class",
                "org.apache.iceberg.connect.IcebergSinkConnector",
                "topics",
                name,
                "iceberg.tables",
                name,
                "iceberg.kafka.bootstrap.servers",
                broker,
                "iceberg.control.topic",
                control(name),
                "iceberg.control.commit.interval-ms",
                "1000",
                "iceberg.control.commit.timeout-ms",
                "3000"));
    catalog.forEach((key, value) -> settings.put("iceberg.catalog." + key, value));
    FutureCallback<Herder.Created<ConnectorInfo>> created = new FutureCallback<>();
    connect.putConnectorConfig(name, settings, false, created);
    created.get();
  }

  private void produce(String name, String rows) throws Exception {
    for (Future<RecordMetadata> sent :
        rows.lines().map(row -> producer.send(new ProducerRecord<>(name, row))).toList()) {
      sent.get();
    }
  }

  private void stop(String name) throws Exception {
    FutureCallback<Void> stopped = new FutureCallback<>();
    connect.stopConnector(name, stopped);
    stopped.get();
    String group = coordinatorGroup(name);
    while (!admin.describeConsumerGroups(List.of(group)).all().get().values().stream()
        .allMatch(description -> description.members().isEmpty())) {
      Thread.sleep(100);
    }
  }

  private void replay(String name) throws Exception {
    admin
        .alterConsumerGroupOffsets(
            coordinatorGroup(name),
            Map.of(new TopicPartition(control(name), 0), new OffsetAndMetadata(0)))
        .all()
        .get();
    connect.resumeConnector(name);
  }

  private String failures(String name) {
    return connect.connectorStatus(name).tasks().stream()
        .map(ConnectorStateInfo.TaskState::trace)
        .filter(Objects::nonNull)
        .collect(joining("\n"));
  }

  private static String control(String name) {
    return "control-" + name;
  }

  private static String coordinatorGroup(String name) {
    return "connect-" + name + "-coord";
  }
}
