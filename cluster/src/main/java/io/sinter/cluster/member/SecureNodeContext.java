package io.sinter.cluster.member;

import com.hazelcast.config.ClassFilter;
import com.hazelcast.config.Config;
import com.hazelcast.config.JavaSerializationFilterConfig;
import com.hazelcast.config.SerializationConfig;
import com.hazelcast.config.SocketInterceptorConfig;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.core.HazelcastInstanceNotActiveException;
import com.hazelcast.instance.EndpointQualifier;
import com.hazelcast.instance.impl.DefaultNodeContext;
import com.hazelcast.instance.impl.DefaultNodeExtension;
import com.hazelcast.instance.impl.HazelcastInstanceFactory;
import com.hazelcast.instance.impl.HazelcastManagedContext;
import com.hazelcast.instance.impl.Node;
import com.hazelcast.instance.impl.NodeExtension;
import com.hazelcast.internal.serialization.InternalSerializationService;
import com.hazelcast.internal.serialization.SerializationClassNameFilter;
import com.hazelcast.internal.serialization.impl.CodebaseClusterVersionAware;
import com.hazelcast.internal.serialization.impl.DefaultSerializationServiceBuilder;
import com.hazelcast.nio.MemberSocketInterceptor;
import com.hazelcast.nio.serialization.ClassNameFilter;
import com.hazelcast.partition.strategy.DefaultPartitioningStrategy;

/**
 * Starts a member that talks only to those who pass the {@link Handshake}, and makes objects only
 * of the classes on a list. The open-source edition has no setting for either, so this is the one
 * class that depends on Hazelcast's internals.
 */
final class SecureNodeContext extends DefaultNodeContext {
  private final Handshake handshake;

  private SecureNodeContext(Handshake handshake) {
    this.handshake = handshake;
  }

  /** {@code config} has its endpoints already. */
  static HazelcastInstance start(Config config, Handshake handshake) {
    for (var endpoint : config.getAdvancedNetworkConfig().getEndpointConfigs().values()) {
      endpoint.setSocketInterceptorConfig(new SocketInterceptorConfig().setEnabled(true));
    }
    // Hazelcast's own entries stay on the list; without them remote errors hang.
    ClassFilter own = new ClassFilter().addPrefixes("io.sinter.cluster.");
    SerializationConfig formats = config.getSerializationConfig();
    formats.setJavaSerializationFilterConfig(new JavaSerializationFilterConfig().setWhitelist(own));
    // Sinter sends nothing as Compact. An empty list counts only with the defaults off.
    JavaSerializationFilterConfig nothing = new JavaSerializationFilterConfig();
    nothing.setDefaultsDisabled(true).setWhitelist(new ClassFilter());
    formats.getCompactSerializationConfig().setZeroConfigFilter(nothing);
    return HazelcastInstanceFactory.newHazelcastInstance(
        config, config.getInstanceName(), new SecureNodeContext(handshake));
  }

  @Override
  public NodeExtension createNodeExtension(Node member) {
    return new DefaultNodeExtension(member) {
      @Override
      public MemberSocketInterceptor getSocketInterceptor(EndpointQualifier endpoint) {
        return handshake;
      }

      @Override
      public InternalSerializationService createSerializationService() {
        return serialization(member);
      }
    };
  }

  /** Hazelcast's own, but for the class loader. */
  private static InternalSerializationService serialization(Node node) {
    Config config = node.getConfig();
    return new DefaultSerializationServiceBuilder()
        .setClassLoader(
            new AllowListClassLoader(
                new SerializationClassNameFilter(
                    config.getSerializationConfig().getJavaSerializationFilterConfig())))
        .setConfig(config.getSerializationConfig())
        .setManagedContext(new HazelcastManagedContext(node.hazelcastInstance, null))
        .setPartitioningStrategy(new DefaultPartitioningStrategy())
        .setHazelcastInstance(node.hazelcastInstance)
        .setSchemaService(node.getSchemaService())
        .setNotActiveExceptionSupplier(HazelcastInstanceNotActiveException::new)
        .setVersionedSerializationEnabled(true)
        .setClusterVersionAware(new CodebaseClusterVersionAware())
        .setProperties(node.getProperties())
        .build();
  }

  /** The format DataSerializable asks no filter, and constructs whatever class a message names. */
  private static final class AllowListClassLoader extends ClassLoader {
    private final ClassNameFilter filter;

    AllowListClassLoader(ClassNameFilter filter) {
      super(SecureNodeContext.class.getClassLoader());
      this.filter = filter;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      // A SecurityException, since after a ClassNotFoundException Hazelcast tries other loaders.
      filter.filter(name);
      return super.loadClass(name, resolve);
    }
  }
}
