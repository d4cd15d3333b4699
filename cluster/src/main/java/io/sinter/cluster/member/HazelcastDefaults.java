package io.sinter.cluster.member;

import com.hazelcast.config.Config;

/** Where Sinter departs from Hazelcast's defaults. */
final class HazelcastDefaults {
  private HazelcastDefaults() {}

  static Config config() {
    // Hazelcast logs before it reads its config.
    System.setProperty("hazelcast.logging.type", "slf4j");
    Config config = new Config();
    config.setProperty("hazelcast.phone.home.enabled", "false");
    config.setProperty("hazelcast.shutdownhook.enabled", "false");
    config.setProperty("hazelcast.health.monitoring.level", "OFF");
    config.setProperty("hazelcast.partition.count", "31");
    config.setProperty("hazelcast.io.thread.count", "1");
    config.getMetricsConfig().setEnabled(false);
    config.getJetConfig().setEnabled(false);

    // The defaults take minutes to drop a silent member, and to repair a split.
    config.setProperty("hazelcast.heartbeat.interval.seconds", "1");
    config.setProperty("hazelcast.max.no.heartbeat.seconds", "8");
    // This is also the number of tries, and the first 14 take only half a second. With too few, the
    // first member to miss the master drops the members that have not missed it yet.
    config.setProperty("hazelcast.mastership.claim.timeout.seconds", "30");
    config.setProperty("hazelcast.member.list.publish.interval.seconds", "5");
    config.setProperty("hazelcast.merge.first.run.delay.seconds", "3");
    config.setProperty("hazelcast.merge.next.run.delay.seconds", "3");
    config.setProperty("hazelcast.operation.backup.timeout.millis", "1000");
    config.setProperty("hazelcast.wait.seconds.before.join", "0");
    config.setProperty("hazelcast.max.join.seconds", "60");
    config.setProperty("hazelcast.graceful.shutdown.max.wait", "10");

    config.getMapConfig("default").setBackupCount(1).setAsyncBackupCount(1);
    // A call holds its thread while it waits for a lane. Threads are made as they are needed.
    config.getExecutorConfig("default").setPoolSize(1024).setStatisticsEnabled(false);
    return config;
  }
}
