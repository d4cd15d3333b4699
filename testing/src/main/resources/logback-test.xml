<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <!-- The reference catalog logs a stack trace for each refusal, and tests provoke many. -->
  <logger name="org.apache.iceberg" level="OFF"/>
  <logger name="com.azure" level="OFF"/>
  <root level="${sinter.test.log:-ERROR}">
    <appender-ref ref="console"/>
  </root>
</configuration>
