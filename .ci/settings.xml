<?xml version="1.0" encoding="UTF-8"?>
<!-- Some POMs, such as Trino's and Spark's, name further repositories. Maven must not follow them. -->
<settings xmlns="http://maven.apache.org/SETTINGS/1.2.0">
  <mirrors>
    <mirror>
      <id>central-only</id>
      <mirrorOf>*,!central</mirrorOf>
      <url>file:///dev/null</url>
      <blocked>true</blocked>
    </mirror>
  </mirrors>
</settings>
