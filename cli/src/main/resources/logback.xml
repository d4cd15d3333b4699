<configuration>
  <conversionRule conversionWord="redacted" class="io.sinter.cli.server.RedactingConverter"/>

  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <charset>UTF-8</charset>
      <!-- A table's name must not break a line or steer a terminal. -->
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %redacted(%replace(%msg){'\p{Cc}', '?'}%n%ex)</pattern>
    </encoder>
  </appender>
  <logger name="io.sinter" level="INFO"/>
  <!-- Sinter reports the failures of these itself, and their messages can quote credentials. -->
  <logger name="org.apache.iceberg" level="OFF"/>
  <logger name="com.azure" level="OFF"/>
  <logger name="com.zaxxer.hikari" level="OFF"/>
  <logger name="org.flywaydb" level="OFF"/>
  <root level="ERROR">
    <appender-ref ref="console"/>
  </root>
</configuration>
