<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.sluice</groupId>
  <artifactId>sluice-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>The versions of Sluice's modules that are tested together.</description>

  <properties>
    <sluice-core.version>0.1.0</sluice-core.version>
    <sluice-kudu-common.version>0.1.0</sluice-kudu-common.version>
    <sluice-testkit.version>0.1.0</sluice-testkit.version>
    <cdc-parser.version>0.1.0</cdc-parser.version>
    <kudu-sink.version>0.1.0</kudu-sink.version>
    <kudu-dimension-cache.version>0.1.0</kudu-dimension-cache.version>
    <kafka-router-sink.version>0.1.0</kafka-router-sink.version>
    <kudu-sql.version>0.1.0</kudu-sql.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.sluice</groupId>
        <artifactId>sluice-core</artifactId>
        <version>${sluice-core.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.sluice</groupId>
        <artifactId>sluice-kudu-common</artifactId>
        <version>${sluice-kudu-common.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.sluice</groupId>
        <artifactId>sluice-testkit</artifactId>
        <version>${sluice-testkit.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.sluice</groupId>
        <artifactId>cdc-parser</artifactId>
        <version>${cdc-parser.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.sluice</groupId>
        <artifactId>kudu-sink</artifactId>
        <version>${kudu-sink.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.sluice</groupId>
        <artifactId>kudu-dimension-cache</artifactId>
        <version>${kudu-dimension-cache.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.sluice</groupId>
        <artifactId>kafka-router-sink</artifactId>
        <version>${kafka-router-sink.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.sluice</groupId>
        <artifactId>kudu-sql</artifactId>
        <version>${kudu-sql.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
