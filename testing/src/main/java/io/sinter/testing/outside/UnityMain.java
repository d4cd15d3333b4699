package io.sinter.testing.outside;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;

/**
 * Runs on Unity Catalog's class path, and starts its server on the port in the first argument.
 * Unity's own launcher listens on every address and has no setting for that, so this one changes
 * the address before the server binds. It prints an admin's token for each further argument.
 */
public final class UnityMain {
  private UnityMain() {}

  public static void main(String[] args) throws ReflectiveOperationException {
    int port = Integer.parseInt(args[0]);
    Object builder =
        Class.forName("io.unitycatalog.server.UnityCatalogServer")
            .getMethod("builder")
            .invoke(null);
    builder.getClass().getMethod("port", int.class).invoke(builder, port);
    Object unity = call(builder, "build");
    Object config = call(field(unity, "server").get(unity), "config");
    for (Object listener : (List<?>) call(config, "ports")) {
      field(listener, "localAddress")
          .set(listener, new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    }
    call(unity, "start");
    Object security = field(unity, "securityContext").get(unity);
    for (int user = 1; user < args.length; user++) {
      System.out.println("Token of " + args[user] + ": " + call(security, "createServiceToken"));
    }
  }

  private static Object call(Object target, String name) throws ReflectiveOperationException {
    Method method = target.getClass().getMethod(name);
    method.setAccessible(true);
    return method.invoke(target);
  }

  private static Field field(Object target, String name) throws NoSuchFieldException {
    Field field = target.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
