-- Prices generated orders by the table items, and writes them to priced_orders, which it creates.
CREATE TABLE orders (order_id BIGINT, item_id AS MOD(order_id, 10), quantity INT, seen AS PROCTIME()) WITH (
  'connector' = 'datagen',
  'number-of-rows' = '20',
  'fields.order_id.kind' = 'sequence', 'fields.order_id.start' = '1', 'fields.order_id.end' = '20',
  'fields.quantity.min' = '1', 'fields.quantity.max' = '5');

CREATE TABLE items (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, price DECIMAL(9, 2)) WITH (
  'connector' = 'kudu',
  'kudu.master' = '${kudu.masters}',
  'lookup.cache' = 'FULL',
  'lookup.full-cache.periodic-reload.interval' = '10 min');

CREATE TABLE priced_orders (order_id BIGINT PRIMARY KEY NOT ENFORCED, item STRING, total DECIMAL(12, 2)) WITH (
  'connector' = 'kudu',
  'kudu.master' = '${kudu.masters}',
  'hash-columns' = 'order_id');

INSERT INTO priced_orders
SELECT o.order_id, COALESCE(i.name, 'unknown'), CAST(o.quantity * i.price AS DECIMAL(12, 2))
FROM orders o LEFT JOIN items FOR SYSTEM_TIME AS OF o.seen i ON o.item_id = i.id;

SELECT * FROM priced_orders;
