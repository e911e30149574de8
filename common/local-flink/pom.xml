<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sluice</groupId>
    <artifactId>sluice-parent</artifactId>
    <version>1</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>sluice-local-flink</artifactId>
  <version>0.1.0</version>
  <description>A Flink inside one JVM: its loopback settings, metrics and newest checkpoint.</description>
</project>
