BEGIN TRANSACTION;
CREATE TABLE admin_changes (
  id TEXT PRIMARY KEY,
  changed_at BIGINT NOT NULL,
  token TEXT NOT NULL,
  address TEXT NOT NULL,
  claimed_user TEXT,
  action TEXT NOT NULL,
  catalog TEXT,
  -- A JSON array of the levels.
  namespace TEXT NOT NULL,
  table_name TEXT,
  detail TEXT NOT NULL,
  outcome TEXT NOT NULL,
  error TEXT
);
INSERT INTO "admin_changes" VALUES('e858f850-528a-4354-915c-6d3491e03a72',1799021101000,'admin','127.0.0.1',NULL,'run','default','["sales"]','compacted','Started lite run b4b5eebb-2682-41e8-8c7e-ae6c44ce6f52.','done',NULL);
INSERT INTO "admin_changes" VALUES('cecee05a-e8f4-46a8-b569-5a8e5ee9056b',1799021103000,'admin','127.0.0.1',NULL,'run','default','["sales"]','empty','Started full run 1f544a56-d3b2-4fd6-a5fd-8a183ddc42f7.','done',NULL);
INSERT INTO "admin_changes" VALUES('b3fa6ae9-8d8d-4fec-87ab-519fbd4ad2b6',1799021104000,'admin','127.0.0.1',NULL,'run','default','["sales"]','empty','Started expire run 2a68102d-8553-4553-b66e-d68a9da91118.','done',NULL);
INSERT INTO "admin_changes" VALUES('32378479-2c40-4282-955d-a141176c8a3f',1799021105000,'admin','127.0.0.1',NULL,'run','default','["sales"]','empty','Started manifests run 863f7410-5791-4c00-8c34-a9b4bc37139e.','done',NULL);
INSERT INTO "admin_changes" VALUES('c73c4990-f895-4e09-a5de-8a84850e1424',1799021106000,'admin','127.0.0.1',NULL,'run','default','["sales"]','empty','Started orphans run a38d7a9a-5938-46b1-9da3-dd23140a0ad4.','done',NULL);
INSERT INTO "admin_changes" VALUES('a5dfd2fd-382b-489e-ad14-e91b3dc3c183',1799021107000,'admin','127.0.0.1',NULL,'run','default','["sales"]','empty','Started retention run 8b0d550a-2e42-4e7c-aa06-5d1e6f54cb94.','done',NULL);
INSERT INTO "admin_changes" VALUES('39f1a9ef-2bcd-4298-a7c7-ec2858c5c4c8',1799021112000,'admin','127.0.0.1',NULL,'run','default','["sales"]','no_gc','Started expire run d0570683-11a2-47f2-8462-9dd08617a49a.','done',NULL);
INSERT INTO "admin_changes" VALUES('94a2e1cf-a135-41a6-b3fd-efd9d4dd884c',1799021115000,'admin','127.0.0.1',NULL,'run','default','["sales"]','spent_budget','Started lite run 1210a450-961a-4a3c-a7b0-8aa131656078.','done',NULL);
INSERT INTO "admin_changes" VALUES('5c4dc10b-04c7-499a-a4bb-b67df0d71159',1799021118000,'admin','127.0.0.1',NULL,'run','default','["sales"]','refused_commit','Started lite run e37d8f4d-46c9-400c-984f-d510c5fb6868.','done',NULL);
INSERT INTO "admin_changes" VALUES('b7deaf1f-2be9-4f8c-9b50-ff0781def66c',1799021119000,'admin','127.0.0.1',NULL,'run','default','["sales"]','refused_expiry','Started expire run f94c1c50-29c6-43d6-88fe-373857d74a36.','done',NULL);
INSERT INTO "admin_changes" VALUES('cdbf53f7-943c-49ee-a271-379384e671d7',1799021120000,'admin','127.0.0.1',NULL,'run','default','["sales"]','failing','Started lite run 5351a142-c8dd-4fc6-a9fd-309dcac86b49.','done',NULL);
INSERT INTO "admin_changes" VALUES('73475750-fb46-4578-84f5-e110542a005f',1799021121000,'admin','127.0.0.1',NULL,'run','default','["sales"]','failing','Started lite run afd03ed6-5f5c-418f-a074-9fbf3b10cbdf.','done',NULL);
INSERT INTO "admin_changes" VALUES('c1aa78fe-dfb6-40e1-9a67-c53892acc3dc',1799021122000,'admin','127.0.0.1',NULL,'run','default','["sales"]','expired','Started expire run 63836436-9e89-4ed8-8f60-6a1f133ff20f.','done',NULL);
INSERT INTO "admin_changes" VALUES('249fabeb-8948-46d1-aff8-8cd2c64acdd1',1799021123000,'admin','127.0.0.1',NULL,'run','default','["sales"]','cancelled','Started lite run 011b2116-b624-47f1-9cbe-dc56333e4a97.','done',NULL);
INSERT INTO "admin_changes" VALUES('892d4ace-d83d-407b-aec9-38b7b2a4e522',1799021123000,'admin','127.0.0.1',NULL,'cancel','default','["sales"]','cancelled','Cancel lite run 011b2116-b624-47f1-9cbe-dc56333e4a97.','done',NULL);
INSERT INTO "admin_changes" VALUES('fef7b82e-d759-4b5d-9d5c-6cb77585e653',1799021124000,'admin','127.0.0.1',NULL,'run','default','["sales"]','dropped','Started lite run 0005e3ec-8c2a-4e7d-90eb-782b3c5ff01c.','done',NULL);
INSERT INTO "admin_changes" VALUES('83f40e0a-8119-4c14-b82a-6d8ffea9a946',1799021125000,'admin','127.0.0.1',NULL,'run','default','["sales"]','paused','Started lite run 9f32ea6a-8641-4ff1-b837-f66a0ed1b3d5.','done',NULL);
INSERT INTO "admin_changes" VALUES('1e8ebec2-0a82-4408-8766-c95026a33438',1799021125000,'admin','127.0.0.1',NULL,'pause','default','["sales"]','paused','Maintenance of table sales.paused: An audit is in progress.','done',NULL);
INSERT INTO "admin_changes" VALUES('0950c9ca-0df1-4782-883f-66b167ef8463',1799021126000,'admin','127.0.0.1',NULL,'run','default','["sales"]','queued','Started lite run 53566fb9-abcf-4ce7-8bf7-60775a37eee7.','done',NULL);
CREATE TABLE catalogs (
  name TEXT PRIMARY KEY,
  -- Its URI and policy, and its properties encrypted with a key that the store never holds.
  registration TEXT NOT NULL
);
INSERT INTO "catalogs" VALUES('added','{"name":"added","uri":"http://catalog.invalid","policy":{},"sealed-properties":"AMFRDKTLbivB7HehEszurTL8XY/VmrizCzQhBg0qi0wAH5drUfNcs/uc97GmqyVE1SfDpMOl3GfO+Sa2zpfP4al2SWrAiCxSaFAaI+YkOjWoeOZM8BrejxcT389HMe9G50ho+dDbKBwjLDiwhCz6Vw8E+ZczjLnsftfPZkeDahQ="}');
CREATE TABLE counters (
  catalog TEXT NOT NULL,
  table_uuid TEXT NOT NULL,
  name TEXT NOT NULL,
  total BIGINT NOT NULL,
  PRIMARY KEY (catalog, table_uuid, name)
);
INSERT INTO "counters" VALUES('default','93659b41-a8f2-488d-93bc-e9e412906a36','cpu-micros',263709);
INSERT INTO "counters" VALUES('default','93659b41-a8f2-488d-93bc-e9e412906a36','deletes-carried-over',0);
INSERT INTO "counters" VALUES('default','6dc47dc5-8eb6-4d98-96da-ed91ddab56a8','cpu-micros',112616);
INSERT INTO "counters" VALUES('default','2d493f6f-5fec-43f8-a227-6488b6e10d7d','lite.runs-skipped',1);
INSERT INTO "counters" VALUES('default','5ef4808c-e2cc-450f-8dd2-d43035adb39b','expire.runs-skipped',1);
INSERT INTO "counters" VALUES('default','6dc47dc5-8eb6-4d98-96da-ed91ddab56a8','expire.runs-skipped',1);
INSERT INTO "counters" VALUES('default','6dc47dc5-8eb6-4d98-96da-ed91ddab56a8','full.runs-skipped',1);
INSERT INTO "counters" VALUES('default','6dc47dc5-8eb6-4d98-96da-ed91ddab56a8','manifests.runs-skipped',1);
INSERT INTO "counters" VALUES('default','6dc47dc5-8eb6-4d98-96da-ed91ddab56a8','orphans.runs-skipped',1);
INSERT INTO "counters" VALUES('default','6dc47dc5-8eb6-4d98-96da-ed91ddab56a8','retention.runs-failed',1);
INSERT INTO "counters" VALUES('default','85a691e7-57ab-4204-8c3b-e4ee7d4e0a0d','expire.runs-skipped',1);
INSERT INTO "counters" VALUES('default','90048d0d-497e-41a8-ae47-94bf02c6a065','lite.runs-skipped',1);
INSERT INTO "counters" VALUES('default','93659b41-a8f2-488d-93bc-e9e412906a36','lite.bytes-added',433);
INSERT INTO "counters" VALUES('default','93659b41-a8f2-488d-93bc-e9e412906a36','lite.bytes-removed',1272);
INSERT INTO "counters" VALUES('default','93659b41-a8f2-488d-93bc-e9e412906a36','lite.files-added',1);
INSERT INTO "counters" VALUES('default','93659b41-a8f2-488d-93bc-e9e412906a36','lite.files-removed',3);
INSERT INTO "counters" VALUES('default','93659b41-a8f2-488d-93bc-e9e412906a36','lite.runs-skipped',1);
INSERT INTO "counters" VALUES('default','93659b41-a8f2-488d-93bc-e9e412906a36','lite.runs-success',1);
INSERT INTO "counters" VALUES('default','a068e375-5a42-4f1a-886d-409b1fa755b2','lite.runs-skipped',1);
INSERT INTO "counters" VALUES('default','2d493f6f-5fec-43f8-a227-6488b6e10d7d','cpu-micros',11393);
INSERT INTO "counters" VALUES('default','5ef4808c-e2cc-450f-8dd2-d43035adb39b','cpu-micros',18658);
INSERT INTO "counters" VALUES('default','85a691e7-57ab-4204-8c3b-e4ee7d4e0a0d','cpu-micros',3321);
INSERT INTO "counters" VALUES('default','90048d0d-497e-41a8-ae47-94bf02c6a065','cpu-micros',16171);
INSERT INTO "counters" VALUES('default','a068e375-5a42-4f1a-886d-409b1fa755b2','cpu-micros',2951);
INSERT INTO "counters" VALUES('default','99962586-7d36-46d0-9896-06a5762b29ab','cpu-micros',45812);
INSERT INTO "counters" VALUES('default','99962586-7d36-46d0-9896-06a5762b29ab','deletes-carried-over',0);
INSERT INTO "counters" VALUES('default','cc9399d2-5f96-4eb4-9c20-b33e7e769f15','cpu-micros',56750);
INSERT INTO "counters" VALUES('default','cc9399d2-5f96-4eb4-9c20-b33e7e769f15','deletes-carried-over',0);
INSERT INTO "counters" VALUES('default','d2cf4498-70f5-4405-9ab7-f11e7dcf1c2a','cpu-micros',5607);
INSERT INTO "counters" VALUES('default','867e8951-38ce-4825-9635-f7fe098f9b5b','bytes-thrown-away',1272);
INSERT INTO "counters" VALUES('default','867e8951-38ce-4825-9635-f7fe098f9b5b','groups-thrown-away',1);
INSERT INTO "counters" VALUES('default','07bea697-e531-4612-8589-215cfa5e3330','bytes-thrown-away',2544);
INSERT INTO "counters" VALUES('default','07bea697-e531-4612-8589-215cfa5e3330','cpu-micros',24475);
INSERT INTO "counters" VALUES('default','07bea697-e531-4612-8589-215cfa5e3330','groups-thrown-away',2);
INSERT INTO "counters" VALUES('default','867e8951-38ce-4825-9635-f7fe098f9b5b','cpu-micros',37068);
INSERT INTO "counters" VALUES('default','b2fbe865-6047-4496-8042-bf087cc9efa5','cpu-micros',34449);
INSERT INTO "counters" VALUES('default','d3cc9995-4dc9-41b4-a261-7185fca4d33d','cpu-micros',39734);
INSERT INTO "counters" VALUES('default','07bea697-e531-4612-8589-215cfa5e3330','lite.runs-failed',2);
INSERT INTO "counters" VALUES('default','41de1517-cd27-4ef9-8893-2d9bad9da26f','lite.runs-cancelled',1);
INSERT INTO "counters" VALUES('default','867e8951-38ce-4825-9635-f7fe098f9b5b','lite.runs-failed',1);
INSERT INTO "counters" VALUES('default','99962586-7d36-46d0-9896-06a5762b29ab','lite.bytes-added',436);
INSERT INTO "counters" VALUES('default','99962586-7d36-46d0-9896-06a5762b29ab','lite.bytes-removed',2120);
INSERT INTO "counters" VALUES('default','99962586-7d36-46d0-9896-06a5762b29ab','lite.files-added',1);
INSERT INTO "counters" VALUES('default','99962586-7d36-46d0-9896-06a5762b29ab','lite.files-removed',5);
INSERT INTO "counters" VALUES('default','99962586-7d36-46d0-9896-06a5762b29ab','lite.runs-skipped',1);
INSERT INTO "counters" VALUES('default','99962586-7d36-46d0-9896-06a5762b29ab','lite.runs-success',1);
INSERT INTO "counters" VALUES('default','b2fbe865-6047-4496-8042-bf087cc9efa5','expire.counted-bytes',4457);
INSERT INTO "counters" VALUES('default','b2fbe865-6047-4496-8042-bf087cc9efa5','expire.counted-files',1);
INSERT INTO "counters" VALUES('default','b2fbe865-6047-4496-8042-bf087cc9efa5','expire.counted-snapshots',1);
INSERT INTO "counters" VALUES('default','b2fbe865-6047-4496-8042-bf087cc9efa5','expire.runs-success',1);
INSERT INTO "counters" VALUES('default','cc9399d2-5f96-4eb4-9c20-b33e7e769f15','full.bytes-added',858);
INSERT INTO "counters" VALUES('default','cc9399d2-5f96-4eb4-9c20-b33e7e769f15','full.bytes-removed',1696);
INSERT INTO "counters" VALUES('default','cc9399d2-5f96-4eb4-9c20-b33e7e769f15','full.counted-groups-put-off',1);
INSERT INTO "counters" VALUES('default','cc9399d2-5f96-4eb4-9c20-b33e7e769f15','full.files-added',2);
INSERT INTO "counters" VALUES('default','cc9399d2-5f96-4eb4-9c20-b33e7e769f15','full.files-removed',4);
INSERT INTO "counters" VALUES('default','cc9399d2-5f96-4eb4-9c20-b33e7e769f15','full.runs-success',1);
INSERT INTO "counters" VALUES('default','d2cf4498-70f5-4405-9ab7-f11e7dcf1c2a','lite.runs-skipped',2);
INSERT INTO "counters" VALUES('default','d3cc9995-4dc9-41b4-a261-7185fca4d33d','expire.runs-failed',1);
INSERT INTO "counters" VALUES('default','1af9f6e3-e81a-4b40-ba79-3aa87fabcece','cpu-micros',1341);
INSERT INTO "counters" VALUES('default','af9256af-9bde-4166-b854-b06acc2ca11c','cpu-micros',1842);
CREATE TABLE deletions (
  catalog TEXT NOT NULL,
  table_uuid TEXT NOT NULL,
  location TEXT NOT NULL,
  bytes BIGINT NOT NULL,
  run_id TEXT NOT NULL,
  -- waiting, deleted or spared.
  state TEXT NOT NULL,
  -- When a waiting file is due, or when it was deleted or spared.
  moment BIGINT NOT NULL,
  reason TEXT,
  PRIMARY KEY (catalog, table_uuid, location)
);
INSERT INTO "deletions" VALUES('default','b2fbe865-6047-4496-8042-bf087cc9efa5','${warehouse}/sales/expired/metadata/snap-8220556076282209939-1-f8325d6b-477e-44fd-b235-443c352c0206.avro',4457,'63836436-9e89-4ed8-8f60-6a1f133ff20f','waiting',1799024722000,NULL);
CREATE TABLE expiries (
  catalog TEXT NOT NULL,
  table_uuid TEXT NOT NULL,
  intent TEXT NOT NULL,
  PRIMARY KEY (catalog, table_uuid)
);
CREATE TABLE "flyway_schema_history" (
    "installed_rank" INT NOT NULL PRIMARY KEY,
    "version" VARCHAR(50),
    "description" VARCHAR(200) NOT NULL,
    "type" VARCHAR(20) NOT NULL,
    "script" VARCHAR(1000) NOT NULL,
    "checksum" INT,
    "installed_by" VARCHAR(100) NOT NULL,
    "installed_on" TEXT NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M:%f','now')),
    "execution_time" INT NOT NULL,
    "success" BOOLEAN NOT NULL
);
INSERT INTO "flyway_schema_history" VALUES(1,'1','runs','SQL','V1__runs.sql',945092566,'','2026-12-31 15:08:44.713',5,1);
INSERT INTO "flyway_schema_history" VALUES(2,'2','cleanup','SQL','V2__cleanup.sql',258167228,'','2026-12-31 15:08:44.729',0,1);
INSERT INTO "flyway_schema_history" VALUES(3,'3','catalogs','SQL','V3__catalogs.sql',1318249714,'','2026-12-31 15:08:44.737',0,1);
INSERT INTO "flyway_schema_history" VALUES(4,'4','cluster','SQL','V4__cluster.sql',-394863920,'','2026-12-31 15:08:44.745',1,1);
INSERT INTO "flyway_schema_history" VALUES(5,'5','admin','SQL','V5__admin.sql',-1686229264,'','2026-12-31 15:08:44.759',1,1);
INSERT INTO "flyway_schema_history" VALUES(6,'6','reads','SQL','V6__reads.sql',1406055214,'','2026-12-31 15:08:44.766',0,1);
CREATE TABLE health_samples (
  catalog TEXT NOT NULL,
  table_uuid TEXT NOT NULL,
  sampled_at BIGINT NOT NULL,
  score INTEGER NOT NULL,
  data_files BIGINT NOT NULL,
  delete_files BIGINT NOT NULL,
  total_bytes BIGINT NOT NULL,
  -- How many of the steps of thinning it has come through.
  thinned INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (catalog, table_uuid, sampled_at)
);
INSERT INTO "health_samples" VALUES('default','90048d0d-497e-41a8-ae47-94bf02c6a065',1799021112000,92,3,0,1272,0);
INSERT INTO "health_samples" VALUES('default','6dc47dc5-8eb6-4d98-96da-ed91ddab56a8',1799021112000,100,0,0,0,0);
INSERT INTO "health_samples" VALUES('default','85a691e7-57ab-4204-8c3b-e4ee7d4e0a0d',1799021112000,92,3,0,1272,0);
INSERT INTO "health_samples" VALUES('default','93659b41-a8f2-488d-93bc-e9e412906a36',1799021112000,100,1,0,433,0);
INSERT INTO "health_samples" VALUES('default','a068e375-5a42-4f1a-886d-409b1fa755b2',1799021112000,92,3,0,1272,0);
INSERT INTO "health_samples" VALUES('default','2d493f6f-5fec-43f8-a227-6488b6e10d7d',1799021112000,92,3,0,1272,0);
CREATE TABLE marks (
  fact TEXT PRIMARY KEY,
  holds_until BIGINT NOT NULL
);
CREATE TABLE pauses (
  -- What it covers, so that the same pause is not set twice.
  scope TEXT PRIMARY KEY,
  pause TEXT NOT NULL
);
INSERT INTO "pauses" VALUES('["default","af9256af-9bde-4166-b854-b06acc2ca11c",false]','{"scope":{"catalog":"default","namespace":["sales"],"name":"paused","table-uuid":"af9256af-9bde-4166-b854-b06acc2ca11c","deletes":false},"reason":"An audit is in progress.","since":"2027-01-04T00:05:25Z"}');
CREATE TABLE read_activity (
  catalog TEXT NOT NULL,
  table_uuid TEXT NOT NULL,
  read_at BIGINT NOT NULL,
  activity TEXT,
  comparison TEXT,
  PRIMARY KEY (catalog, table_uuid)
);
CREATE TABLE receipts (
  run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  snapshot_id BIGINT NOT NULL,
  -- open, landed, or expired once its row maps are gone.
  state TEXT NOT NULL,
  expires_at BIGINT NOT NULL,
  receipt TEXT NOT NULL,
  PRIMARY KEY (run_id, snapshot_id)
);
INSERT INTO "receipts" VALUES('b4b5eebb-2682-41e8-8c7e-ae6c44ce6f52',5822557558043036184,'landed',1799107501000,'{"table-uuid":"93659b41-a8f2-488d-93bc-e9e412906a36","snapshot-id":5822557558043036184,"parent-id":2027289614923200571,"sequence-number":2,"time":"2027-01-04T00:05:01Z","effect":"KEEPS_ROWS","moves":[{"inputs":["${warehouse}/sales/compacted/data/00000-0-90be9f16-813d-4e03-b683-fb4a858fecf3-00001.parquet","${warehouse}/sales/compacted/data/00000-0-3b106f3e-09bd-45eb-a431-cd84bac1cbc4-00001.parquet","${warehouse}/sales/compacted/data/00000-0-3a4064e5-b782-4b24-9161-425221167a84-00001.parquet"],"row-map":"${warehouse}/sales/compacted/_sinter/b731af80-8461-4605-947c-4bcac8af0ac3.rowmap"}],"staged":["76cd1309-02fb-4e24-a854-2aa6b3f08624"],"files":["${warehouse}/sales/compacted/metadata/snap-5822557558043036184-1-e39dd533-7f5b-4386-8857-1f47df482592.avro","${warehouse}/sales/compacted/metadata/b6b83176-f395-40a5-b47f-ff6c811185f5-m0.avro","${warehouse}/sales/compacted/metadata/676d9754-d268-4d46-a3d7-c5a5769ed2ca-m0.avro","${warehouse}/sales/compacted/data/sinter-lite-1dccc30e-34cd-4d5e-a77e-81f5370c7ce8.parquet","${warehouse}/sales/compacted/_sinter/b731af80-8461-4605-947c-4bcac8af0ac3.rowmap"],"removed":{"data-files":3,"data-bytes":1272,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":1,"data-bytes":433,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"carried-over":0}');
INSERT INTO "receipts" VALUES('1210a450-961a-4a3c-a7b0-8aa131656078',3819923131469664566,'landed',1799107515000,'{"table-uuid":"99962586-7d36-46d0-9896-06a5762b29ab","snapshot-id":3819923131469664566,"parent-id":858232417074319519,"sequence-number":2,"time":"2027-01-04T00:05:15Z","effect":"KEEPS_ROWS","moves":[{"inputs":["${warehouse}/sales/spent_budget/data/00000-0-c6aea79e-8e93-4a50-8de9-4b6eee9d9777-00001.parquet","${warehouse}/sales/spent_budget/data/00000-0-e9e567f9-e288-4955-a0c1-c90c8944755c-00001.parquet","${warehouse}/sales/spent_budget/data/00000-0-41411bd6-54fd-4c3c-bb47-41e6731688ac-00001.parquet","${warehouse}/sales/spent_budget/data/00000-0-e5324ef7-36de-472d-a79b-0c5afd8ef8d1-00001.parquet","${warehouse}/sales/spent_budget/data/00000-0-9a182dfc-4247-49c4-bb2a-1b6172429f1b-00001.parquet"],"row-map":"${warehouse}/sales/spent_budget/_sinter/89b723f0-6402-4175-888e-793b1d5d2e98.rowmap"}],"staged":["2f1cab2a-cc72-45e5-ac0f-fd8ec8d8c37f"],"files":["${warehouse}/sales/spent_budget/metadata/snap-3819923131469664566-1-e15e9b11-c9f3-4442-9f54-7ea926822a9f.avro","${warehouse}/sales/spent_budget/metadata/78d8b0ba-86fa-4d01-84aa-eaf70417ed94-m0.avro","${warehouse}/sales/spent_budget/metadata/8626fb22-011d-4f17-8113-521c34ffb698-m0.avro","${warehouse}/sales/spent_budget/data/sinter-lite-59b6c6e1-ca6d-4b77-9b09-c4565b3403ce.parquet","${warehouse}/sales/spent_budget/_sinter/89b723f0-6402-4175-888e-793b1d5d2e98.rowmap"],"removed":{"data-files":5,"data-bytes":2120,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":1,"data-bytes":436,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"carried-over":0}');
INSERT INTO "receipts" VALUES('ec367354-91c4-4cfd-a734-7bc4282e529d',7078827987950772696,'landed',1799107517000,'{"table-uuid":"cc9399d2-5f96-4eb4-9c20-b33e7e769f15","snapshot-id":7078827987950772696,"parent-id":233281202748665186,"sequence-number":2,"time":"2027-01-04T00:05:17Z","effect":"KEEPS_ROWS","moves":[{"inputs":["${warehouse}/sales/cut_short/data/id_trunc=2/00000-0-0c34b0db-1320-437f-b8eb-69c7dde8ff07-00001.parquet","${warehouse}/sales/cut_short/data/id_trunc=2/00000-0-9bd5417f-5875-4359-a90c-263402f71b30-00001.parquet"],"row-map":"${warehouse}/sales/cut_short/_sinter/d25ae981-2042-4bb8-996e-e1a357f6997e.rowmap"},{"inputs":["${warehouse}/sales/cut_short/data/id_trunc=0/00000-0-d6e8d7d9-6e09-461e-b7c2-49023b724451-00001.parquet","${warehouse}/sales/cut_short/data/id_trunc=0/00000-0-f7deacee-0b37-4d06-887e-a63fbcddd617-00001.parquet"],"row-map":"${warehouse}/sales/cut_short/_sinter/0a43d60c-7b8b-4d62-8924-dcf498142f6a.rowmap"}],"staged":["a5783dfb-f132-42c6-9d65-653c240c5b79","bb44f6bb-4836-47e0-8973-9049fb7ea7a4"],"files":["${warehouse}/sales/cut_short/metadata/snap-7078827987950772696-1-f7ecffad-c545-401e-ab85-3cbecdb9ece7.avro","${warehouse}/sales/cut_short/metadata/b0c9565e-7a79-4287-9e4e-a71b8e9ea953-m0.avro","${warehouse}/sales/cut_short/metadata/20e563d5-11cf-4907-a358-3501d67e0ca9-m0.avro","${warehouse}/sales/cut_short/metadata/25907f13-5f63-4c60-a459-c178137fe383-m0.avro","${warehouse}/sales/cut_short/data/id_trunc=2/sinter-full-e5f130c7-3708-426b-a9f3-b2881ca3961c.parquet","${warehouse}/sales/cut_short/data/id_trunc=0/sinter-full-21fd2135-8d09-4835-94b2-ab8698f617cc.parquet","${warehouse}/sales/cut_short/_sinter/d25ae981-2042-4bb8-996e-e1a357f6997e.rowmap","${warehouse}/sales/cut_short/_sinter/0a43d60c-7b8b-4d62-8924-dcf498142f6a.rowmap"],"removed":{"data-files":4,"data-bytes":1696,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":2,"data-bytes":858,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"carried-over":0}');
CREATE TABLE run_files (
  run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  location TEXT NOT NULL,
  PRIMARY KEY (run_id, location)
);
CREATE TABLE run_logs (
  run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  line INTEGER NOT NULL,
  logged_at BIGINT NOT NULL,
  message TEXT NOT NULL,
  PRIMARY KEY (run_id, line)
);
INSERT INTO "run_logs" VALUES('b4b5eebb-2682-41e8-8c7e-ae6c44ce6f52',1,1799021101000,'Planned 1 group over 3 files (1.2KB) in 1 partition.');
INSERT INTO "run_logs" VALUES('b4b5eebb-2682-41e8-8c7e-ae6c44ce6f52',2,1799021101000,'Group 1: Rewriting 3 files (1.2KB) on 127.0.0.1:39915.');
INSERT INTO "run_logs" VALUES('b4b5eebb-2682-41e8-8c7e-ae6c44ce6f52',3,1799021101000,'Group 1: Wrote 1 file (433B) with 3 rows.');
INSERT INTO "run_logs" VALUES('b4b5eebb-2682-41e8-8c7e-ae6c44ce6f52',4,1799021101000,'Published snapshot 5822557558043036184: removed 3 data files and 0 delete files (1.2KB), added 1 data file and 0 delete files (433B).');
INSERT INTO "run_logs" VALUES('b4b5eebb-2682-41e8-8c7e-ae6c44ce6f52',5,1799021101000,'Rewrote 1.2KB (columnar).');
INSERT INTO "run_logs" VALUES('1210a450-961a-4a3c-a7b0-8aa131656078',1,1799021115000,'Planned 1 group over 5 files (2.1KB) in 1 partition.');
INSERT INTO "run_logs" VALUES('1210a450-961a-4a3c-a7b0-8aa131656078',2,1799021115000,'Group 1: Rewriting 5 files (2.1KB) on 127.0.0.1:39915.');
INSERT INTO "run_logs" VALUES('1210a450-961a-4a3c-a7b0-8aa131656078',3,1799021115000,'Group 1: Wrote 1 file (436B) with 5 rows.');
INSERT INTO "run_logs" VALUES('1210a450-961a-4a3c-a7b0-8aa131656078',4,1799021115000,'Published snapshot 3819923131469664566: removed 5 data files and 0 delete files (2.1KB), added 1 data file and 0 delete files (436B).');
INSERT INTO "run_logs" VALUES('1210a450-961a-4a3c-a7b0-8aa131656078',5,1799021115000,'Rewrote 2.1KB (columnar).');
INSERT INTO "run_logs" VALUES('ec367354-91c4-4cfd-a734-7bc4282e529d',1,1799021117000,'Planned 3 groups over 6 files (2.5KB) in 3 partitions.');
INSERT INTO "run_logs" VALUES('ec367354-91c4-4cfd-a734-7bc4282e529d',2,1799021117000,'Group 1: Rewriting 2 files (848B) on 127.0.0.1:39915.');
INSERT INTO "run_logs" VALUES('ec367354-91c4-4cfd-a734-7bc4282e529d',3,1799021117000,'Group 2: Rewriting 2 files (848B) on 127.0.0.1:39915.');
INSERT INTO "run_logs" VALUES('ec367354-91c4-4cfd-a734-7bc4282e529d',4,1799021117000,'Group 1: Wrote 1 file (429B) with 2 rows.');
INSERT INTO "run_logs" VALUES('ec367354-91c4-4cfd-a734-7bc4282e529d',5,1799021117000,'The remaining groups are put off. The 1KB of sinter.budget.table are spent until 2027-01-05T00:00:00Z.');
INSERT INTO "run_logs" VALUES('ec367354-91c4-4cfd-a734-7bc4282e529d',6,1799021117000,'Group 2: Wrote 1 file (429B) with 2 rows.');
INSERT INTO "run_logs" VALUES('ec367354-91c4-4cfd-a734-7bc4282e529d',7,1799021117000,'Published snapshot 7078827987950772696: removed 4 data files and 0 delete files (1.7KB), added 2 data files and 0 delete files (858B).');
INSERT INTO "run_logs" VALUES('ec367354-91c4-4cfd-a734-7bc4282e529d',8,1799021117000,'Rewrote 1.7KB (columnar).');
INSERT INTO "run_logs" VALUES('e37d8f4d-46c9-400c-984f-d510c5fb6868',1,1799021118000,'Planned 1 group over 3 files (1.2KB) in 1 partition.');
INSERT INTO "run_logs" VALUES('e37d8f4d-46c9-400c-984f-d510c5fb6868',2,1799021118000,'Group 1: Rewriting 3 files (1.2KB) on 127.0.0.1:39915.');
INSERT INTO "run_logs" VALUES('e37d8f4d-46c9-400c-984f-d510c5fb6868',3,1799021118000,'Group 1: Wrote 1 file (433B) with 3 rows.');
INSERT INTO "run_logs" VALUES('e37d8f4d-46c9-400c-984f-d510c5fb6868',4,1799021118000,'The catalog does not let Sinter commit to this table: Forbidden: This catalog is read-only.');
INSERT INTO "run_logs" VALUES('5351a142-c8dd-4fc6-a9fd-309dcac86b49',1,1799021120000,'Planned 1 group over 3 files (1.2KB) in 1 partition.');
INSERT INTO "run_logs" VALUES('5351a142-c8dd-4fc6-a9fd-309dcac86b49',2,1799021120000,'Group 1: Rewriting 3 files (1.2KB) on 127.0.0.1:39915.');
INSERT INTO "run_logs" VALUES('5351a142-c8dd-4fc6-a9fd-309dcac86b49',3,1799021120000,'Group 1: Not done on 127.0.0.1:39915: Cannot read ${warehouse}/sales/failing/data/00000-0-faa665fc-6928-49ae-881b-61ccca84e752-00001.parquet: Cannot read ${warehouse}/sales/failing/data/00000-0-faa665fc-6928-49ae-881b-61ccca84e752-00001.parquet: it does not exist');
INSERT INTO "run_logs" VALUES('5351a142-c8dd-4fc6-a9fd-309dcac86b49',4,1799021120000,'Cannot read ${warehouse}/sales/failing/data/00000-0-faa665fc-6928-49ae-881b-61ccca84e752-00001.parquet: Cannot read ${warehouse}/sales/failing/data/00000-0-faa665fc-6928-49ae-881b-61ccca84e752-00001.parquet: it does not exist');
INSERT INTO "run_logs" VALUES('afd03ed6-5f5c-418f-a074-9fbf3b10cbdf',1,1799021121000,'Planned 1 group over 3 files (1.2KB) in 1 partition.');
INSERT INTO "run_logs" VALUES('afd03ed6-5f5c-418f-a074-9fbf3b10cbdf',2,1799021121000,'Group 1: Rewriting 3 files (1.2KB) on 127.0.0.1:39915.');
INSERT INTO "run_logs" VALUES('afd03ed6-5f5c-418f-a074-9fbf3b10cbdf',3,1799021121000,'Group 1: Not done on 127.0.0.1:39915: Cannot read ${warehouse}/sales/failing/data/00000-0-faa665fc-6928-49ae-881b-61ccca84e752-00001.parquet: Cannot read ${warehouse}/sales/failing/data/00000-0-faa665fc-6928-49ae-881b-61ccca84e752-00001.parquet: it does not exist');
INSERT INTO "run_logs" VALUES('afd03ed6-5f5c-418f-a074-9fbf3b10cbdf',4,1799021121000,'Cannot read ${warehouse}/sales/failing/data/00000-0-faa665fc-6928-49ae-881b-61ccca84e752-00001.parquet: Cannot read ${warehouse}/sales/failing/data/00000-0-faa665fc-6928-49ae-881b-61ccca84e752-00001.parquet: it does not exist');
INSERT INTO "run_logs" VALUES('63836436-9e89-4ed8-8f60-6a1f133ff20f',1,1799021122000,'Expired 1 snapshot, which frees 1 file (4.4KB).');
INSERT INTO "run_logs" VALUES('63836436-9e89-4ed8-8f60-6a1f133ff20f',2,1799021122000,'The ledger holds 1 file (4.4KB), due from 2027-01-04T01:05:22Z. The server deletes them once they are due.');
CREATE TABLE runs (
  id TEXT PRIMARY KEY,
  catalog TEXT NOT NULL,
  -- A JSON array of the levels.
  namespace TEXT NOT NULL,
  table_name TEXT NOT NULL,
  table_uuid TEXT NOT NULL,
  type TEXT NOT NULL,
  triggered_by TEXT NOT NULL,
  settings TEXT NOT NULL,
  status TEXT NOT NULL,
  reason TEXT,
  created_at BIGINT NOT NULL,
  started_at BIGINT,
  ended_at BIGINT,
  -- Names the table until the run ends, so that a table has one run at a time.
  active_table TEXT UNIQUE,
  -- Grows with each claim. A worker whose number is no longer the newest can change nothing.
  attempt INTEGER NOT NULL DEFAULT 0,
  owner TEXT,
  lease_until BIGINT,
  stop_reason TEXT,
  progress TEXT,
  result TEXT
, firing TEXT, interruptions INTEGER NOT NULL DEFAULT 0, tallied TEXT);
INSERT INTO "runs" VALUES('b4b5eebb-2682-41e8-8c7e-ae6c44ce6f52','default','["sales"]','compacted','93659b41-a8f2-488d-93bc-e9e412906a36','lite','manual','{}','success',NULL,1799021101000,1799021101000,1799021101000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021131000,NULL,'{"groups":1,"groups-done":1,"bytes":1272,"bytes-done":1272}','{"removed":{"data-files":3,"data-bytes":1272,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":1,"data-bytes":433,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{"columnar":1272},"counts":{}}',NULL,0,'{"removed":{"data-files":3,"data-bytes":1272,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":1,"data-bytes":433,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{"columnar":1272},"counts":{}}');
INSERT INTO "runs" VALUES('d3de2cf5-7ac9-423e-87b0-71111641d395','default','["sales"]','compacted','93659b41-a8f2-488d-93bc-e9e412906a36','lite','batch','{}','skipped','No files are worth merging, and no delete file can be removed.',1799021102000,1799021102000,1799021102000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021132000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('1f544a56-d3b2-4fd6-a5fd-8a183ddc42f7','default','["sales"]','empty','6dc47dc5-8eb6-4d98-96da-ed91ddab56a8','full','manual','{}','skipped','The table has no files.',1799021103000,1799021103000,1799021103000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021133000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('2a68102d-8553-4553-b66e-d68a9da91118','default','["sales"]','empty','6dc47dc5-8eb6-4d98-96da-ed91ddab56a8','expire','manual','{}','skipped','No snapshot is both old enough to expire and free of branches, tags, markers and holds.',1799021104000,1799021104000,1799021104000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021134000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('863f7410-5791-4c00-8c34-a9b4bc37139e','default','["sales"]','empty','6dc47dc5-8eb6-4d98-96da-ed91ddab56a8','manifests','manual','{}','skipped','The table has 0 manifests, and none is worth merging.',1799021105000,1799021105000,1799021105000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021135000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('a38d7a9a-5938-46b1-9da3-dd23140a0ad4','default','["sales"]','empty','6dc47dc5-8eb6-4d98-96da-ed91ddab56a8','orphans','manual','{}','skipped','No orphan is older than 3d.',1799021106000,1799021106000,1799021106000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021136000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('8b0d550a-2e42-4e7c-aa06-5d1e6f54cb94','default','["sales"]','empty','6dc47dc5-8eb6-4d98-96da-ed91ddab56a8','retention','manual','{}','failed','Row retention needs a column and a number of days. Give --column and --keep, or set sinter.retention.column and sinter.retention.keep on the table.',1799021107000,1799021107000,1799021107000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021137000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('06f982d2-403f-46d9-b0ee-216d8048b800','default','["sales"]','few_files','2d493f6f-5fec-43f8-a227-6488b6e10d7d','lite','batch','{}','skipped','No partition gains enough files: the best gains 2, and sinter.lite.min-files is 10.',1799021108000,1799021108000,1799021108000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021138000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('2fe7ea69-d8f7-4401-b486-a2084e2a6ccb','default','["sales"]','young','90048d0d-497e-41a8-ae47-94bf02c6a065','lite','batch','{}','skipped','Each partition that needs work was written in the last 30d (sinter.lite.min-age).',1799021109000,1799021109000,1799021109000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021139000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('3169455f-8a96-4e95-9a7d-880496ddcb7d','default','["sales"]','disabled','a068e375-5a42-4f1a-886d-409b1fa755b2','lite','batch','{}','skipped','The table is not enabled. Set sinter.enabled to true.',1799021110000,1799021110000,1799021110000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021140000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('aa154f71-6638-443d-84e4-b98f1241924f','default','["sales"]','job_disabled','85a691e7-57ab-4204-8c3b-e4ee7d4e0a0d','expire','batch','{}','skipped','The job is off. Set sinter.expire.enabled to true.',1799021111000,1799021111000,1799021111000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021141000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('d0570683-11a2-47f2-8462-9dd08617a49a','default','["sales"]','no_gc','5ef4808c-e2cc-450f-8dd2-d43035adb39b','expire','manual','{}','skipped','The table has gc.enabled=false, so its files may be another''s, and none is deleted.',1799021112000,1799021112000,1799021112000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021142000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('2a5a7399-40cd-4d00-9360-053e77023978','default','["sales"]','closed_window','d2cf4498-70f5-4405-9ab7-f11e7dcf1c2a','lite','batch','{}','skipped','It is put off. The window of sinter.lite.window is closed until 2027-01-04T12:00:00Z.',1799021113000,1799021113000,1799021113000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021143000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('62ad15d4-9b35-4c78-aa23-ed5fa6aafdfe','default','["sales"]','closed_window','d2cf4498-70f5-4405-9ab7-f11e7dcf1c2a','lite','batch','{}','skipped','It is put off. The window of sinter.lite.window is closed until 2027-01-04T12:00:00Z.',1799021114000,1799021114000,1799021114000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021144000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('1210a450-961a-4a3c-a7b0-8aa131656078','default','["sales"]','spent_budget','99962586-7d36-46d0-9896-06a5762b29ab','lite','manual','{}','success',NULL,1799021115000,1799021115000,1799021115000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021145000,NULL,'{"groups":1,"groups-done":1,"bytes":2120,"bytes-done":2120}','{"removed":{"data-files":5,"data-bytes":2120,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":1,"data-bytes":436,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{"columnar":2120},"counts":{}}',NULL,0,'{"removed":{"data-files":5,"data-bytes":2120,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":1,"data-bytes":436,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{"columnar":2120},"counts":{}}');
INSERT INTO "runs" VALUES('ab0a3937-1b3f-4c88-a2d4-15d01c3c4dd3','default','["sales"]','spent_budget','99962586-7d36-46d0-9896-06a5762b29ab','lite','batch','{}','skipped','It is put off. The 1KB of sinter.budget.table are spent until 2027-01-05T00:00:00Z.',1799021116000,1799021116000,1799021116000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021146000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('ec367354-91c4-4cfd-a734-7bc4282e529d','default','["sales"]','cut_short','cc9399d2-5f96-4eb4-9c20-b33e7e769f15','full','batch','{}','success',NULL,1799021117000,1799021117000,1799021117000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021147000,NULL,'{"groups":3,"groups-done":3,"bytes":2544,"bytes-done":2544}','{"removed":{"data-files":4,"data-bytes":1696,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":2,"data-bytes":858,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{"columnar":1696},"counts":{"groups-put-off":1}}',NULL,0,'{"removed":{"data-files":4,"data-bytes":1696,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":2,"data-bytes":858,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{"columnar":1696},"counts":{"groups-put-off":1}}');
INSERT INTO "runs" VALUES('e37d8f4d-46c9-400c-984f-d510c5fb6868','default','["sales"]','refused_commit','867e8951-38ce-4825-9635-f7fe098f9b5b','lite','manual','{}','failed','The catalog does not let Sinter commit to this table: Forbidden: This catalog is read-only.',1799021118000,1799021118000,1799021118000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021148000,NULL,'{"groups":1,"groups-done":1,"bytes":1272,"bytes-done":1272}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('f94c1c50-29c6-43d6-88fe-373857d74a36','default','["sales"]','refused_expiry','d3cc9995-4dc9-41b4-a261-7185fca4d33d','expire','manual','{}','failed','The catalog does not let Sinter expire snapshots: Malformed request: This catalog manages snapshots itself.',1799021119000,1799021119000,1799021119000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021149000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('5351a142-c8dd-4fc6-a9fd-309dcac86b49','default','["sales"]','failing','07bea697-e531-4612-8589-215cfa5e3330','lite','manual','{}','failed','Cannot read ${warehouse}/sales/failing/data/00000-0-faa665fc-6928-49ae-881b-61ccca84e752-00001.parquet: Cannot read ${warehouse}/sales/failing/data/00000-0-faa665fc-6928-49ae-881b-61ccca84e752-00001.parquet: it does not exist',1799021120000,1799021120000,1799021120000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021150000,NULL,'{"groups":1,"groups-done":0,"bytes":1272,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('afd03ed6-5f5c-418f-a074-9fbf3b10cbdf','default','["sales"]','failing','07bea697-e531-4612-8589-215cfa5e3330','lite','manual','{}','failed','Cannot read ${warehouse}/sales/failing/data/00000-0-faa665fc-6928-49ae-881b-61ccca84e752-00001.parquet: Cannot read ${warehouse}/sales/failing/data/00000-0-faa665fc-6928-49ae-881b-61ccca84e752-00001.parquet: it does not exist',1799021121000,1799021121000,1799021121000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021151000,NULL,'{"groups":1,"groups-done":0,"bytes":1272,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO "runs" VALUES('63836436-9e89-4ed8-8f60-6a1f133ff20f','default','["sales"]','expired','b2fbe865-6047-4496-8042-bf087cc9efa5','expire','manual','{}','success',NULL,1799021122000,1799021122000,1799021122000,NULL,1,'member:ddd1fb1c-e1b5-4731-a4e8-dc305a7b549b',1799021152000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{"snapshots":1,"files":1,"bytes":4457}}',NULL,0,'{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{"snapshots":1,"files":1,"bytes":4457}}');
INSERT INTO "runs" VALUES('011b2116-b624-47f1-9cbe-dc56333e4a97','default','["sales"]','cancelled','41de1517-cd27-4ef9-8893-2d9bad9da26f','lite','manual','{}','cancelled','An admin cancelled it.',1799021123000,NULL,1799021123000,NULL,0,NULL,NULL,'An admin cancelled it.',NULL,NULL,NULL,0,'');
INSERT INTO "runs" VALUES('0005e3ec-8c2a-4e7d-90eb-782b3c5ff01c','default','["sales"]','dropped','1af9f6e3-e81a-4b40-ba79-3aa87fabcece','lite','manual','{}','skipped','The table no longer exists.',1799021124000,1799021125000,1799021125000,NULL,1,'member:db54a0f4-3421-4aa7-b811-73dcf28171c4',1799021155000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,NULL);
INSERT INTO "runs" VALUES('9f32ea6a-8641-4ff1-b837-f66a0ed1b3d5','default','["sales"]','paused','af9256af-9bde-4166-b854-b06acc2ca11c','lite','manual','{}','skipped','Maintenance of table sales.paused is paused since 2027-01-04T00:05:25Z: An audit is in progress.',1799021125000,1799021125000,1799021125000,NULL,1,'member:db54a0f4-3421-4aa7-b811-73dcf28171c4',1799021155000,NULL,'{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}','{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}',NULL,0,NULL);
INSERT INTO "runs" VALUES('53566fb9-abcf-4ce7-8bf7-60775a37eee7','default','["sales"]','queued','0fb79fec-f159-4704-ac99-3e93f97b2b51','lite','manual','{}','queued',NULL,1799021126000,NULL,NULL,'default/0fb79fec-f159-4704-ac99-3e93f97b2b51',0,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL);
CREATE TABLE spending (
  catalog TEXT NOT NULL,
  table_uuid TEXT NOT NULL,
  spent_at BIGINT NOT NULL,
  bytes BIGINT NOT NULL,
  PRIMARY KEY (catalog, table_uuid, spent_at)
);
INSERT INTO "spending" VALUES('default','',1799020800000,8904);
INSERT INTO "spending" VALUES('default','93659b41-a8f2-488d-93bc-e9e412906a36',1799020800000,1272);
INSERT INTO "spending" VALUES('default','99962586-7d36-46d0-9896-06a5762b29ab',1799020800000,2120);
INSERT INTO "spending" VALUES('default','cc9399d2-5f96-4eb4-9c20-b33e7e769f15',1799020800000,1696);
INSERT INTO "spending" VALUES('default','867e8951-38ce-4825-9635-f7fe098f9b5b',1799020800000,1272);
INSERT INTO "spending" VALUES('default','07bea697-e531-4612-8589-215cfa5e3330',1799020800000,2544);
CREATE TABLE staged (
  run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  id TEXT NOT NULL,
  staged_at BIGINT NOT NULL,
  work TEXT NOT NULL,
  PRIMARY KEY (run_id, id)
);
CREATE TABLE store_identity (
  only_row INTEGER PRIMARY KEY,
  id TEXT NOT NULL
);
INSERT INTO "store_identity" VALUES(1,'d80ca912-97b6-4084-9e23-0c15a3a507d2');
CREATE INDEX "flyway_schema_history_s_idx" ON "flyway_schema_history" ("success");
CREATE INDEX runs_by_table ON runs (catalog, table_uuid, created_at);
CREATE INDEX runs_by_time ON runs (created_at);
CREATE INDEX receipts_by_state ON receipts (state, expires_at);
CREATE INDEX deletions_by_state ON deletions (state, moment);
CREATE UNIQUE INDEX runs_by_firing ON runs (firing);
CREATE INDEX runs_to_tally ON runs (id)
  WHERE ended_at IS NOT NULL AND COALESCE(tallied, '-') <> COALESCE(result, '');
CREATE INDEX runs_by_table_and_type ON runs (catalog, table_uuid, type, created_at);
CREATE INDEX health_samples_by_step ON health_samples (thinned, sampled_at);
CREATE INDEX admin_changes_by_time ON admin_changes (changed_at);
COMMIT;
