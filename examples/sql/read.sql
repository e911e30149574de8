-- Prints the table that `./sluice up` creates.
SET 'execution.runtime-mode' = 'batch';

CREATE CATALOG kudu WITH ('type' = 'kudu', 'kudu.master' = '${kudu.masters}');
USE CATALOG kudu;

DESCRIBE items;
SELECT * FROM items ORDER BY id LIMIT 20;
