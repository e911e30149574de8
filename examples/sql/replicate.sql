-- Applies lines such as I|7|bolt|0.25 from the topic items to the table items, as cdc-to-kudu does.
-- The operation travels in a column, so that a delete also reaches a row that was loaded before the job started.
CREATE TABLE feed (op STRING, id BIGINT, name STRING, price DECIMAL(9, 2)) WITH (
  'connector' = 'kafka',
  'topic' = 'items',
  'properties.bootstrap.servers' = '${kafka.servers}',
  'properties.group.id' = 'sluice-sql-replicate',
  'properties.isolation.level' = 'read_committed',
  -- The job fails if retention deletes messages before it reads them. To accept that loss, run it once with earliest.
  'properties.auto.offset.reset' = 'none',
  'format' = 'delimited-cdc',
  'delimited-cdc.operation-column' = 'op',
  'delimited-cdc.key-columns' = 'id');

CREATE TABLE items (op STRING, id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, price DECIMAL(9, 2)) WITH (
  'connector' = 'kudu',
  'kudu.master' = '${kudu.masters}',
  'sink.operation-column' = 'op');

INSERT INTO items SELECT * FROM feed;
