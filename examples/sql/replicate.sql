-- Applies lines such as I|7|bolt|0.25 from the topic items to the table items, as cdc-to-kudu does.
CREATE TABLE feed (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, price DECIMAL(9, 2)) WITH (
  'connector' = 'kafka',
  'topic' = 'items',
  'properties.bootstrap.servers' = '${kafka.servers}',
  'properties.group.id' = 'sluice-sql-replicate',
  'properties.auto.offset.reset' = 'earliest',
  'format' = 'delimited-cdc');

CREATE TABLE items (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, price DECIMAL(9, 2)) WITH (
  'connector' = 'kudu',
  'kudu.master' = '${kudu.masters}');

INSERT INTO items SELECT * FROM feed;
