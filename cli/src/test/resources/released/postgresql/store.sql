CREATE TABLE public.admin_changes (
    id text NOT NULL,
    changed_at bigint NOT NULL,
    token text NOT NULL,
    address text NOT NULL,
    claimed_user text,
    action text NOT NULL,
    catalog text,
    namespace text NOT NULL,
    table_name text,
    detail text NOT NULL,
    outcome text NOT NULL,
    error text
);
CREATE TABLE public.catalogs (
    name text NOT NULL,
    registration text NOT NULL
);
CREATE TABLE public.counters (
    catalog text NOT NULL,
    table_uuid text NOT NULL,
    name text NOT NULL,
    total bigint NOT NULL
);
CREATE TABLE public.deletions (
    catalog text NOT NULL,
    table_uuid text NOT NULL,
    location text NOT NULL,
    bytes bigint NOT NULL,
    run_id text NOT NULL,
    state text NOT NULL,
    moment bigint NOT NULL,
    reason text
);
CREATE TABLE public.expiries (
    catalog text NOT NULL,
    table_uuid text NOT NULL,
    intent text NOT NULL
);
CREATE TABLE public.flyway_schema_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);
CREATE TABLE public.health_samples (
    catalog text NOT NULL,
    table_uuid text NOT NULL,
    sampled_at bigint NOT NULL,
    score integer NOT NULL,
    data_files bigint NOT NULL,
    delete_files bigint NOT NULL,
    total_bytes bigint NOT NULL,
    thinned integer DEFAULT 0 NOT NULL
);
CREATE TABLE public.marks (
    fact text NOT NULL,
    holds_until bigint NOT NULL
);
CREATE TABLE public.pauses (
    scope text NOT NULL,
    pause text NOT NULL
);
CREATE TABLE public.read_activity (
    catalog text NOT NULL,
    table_uuid text NOT NULL,
    read_at bigint NOT NULL,
    activity text,
    comparison text
);
CREATE TABLE public.receipts (
    run_id text NOT NULL,
    snapshot_id bigint NOT NULL,
    state text NOT NULL,
    expires_at bigint NOT NULL,
    receipt text NOT NULL
);
CREATE TABLE public.run_files (
    run_id text NOT NULL,
    location text NOT NULL
);
CREATE TABLE public.run_logs (
    run_id text NOT NULL,
    line integer NOT NULL,
    logged_at bigint NOT NULL,
    message text NOT NULL
);
CREATE TABLE public.runs (
    id text NOT NULL,
    catalog text NOT NULL,
    namespace text NOT NULL,
    table_name text NOT NULL,
    table_uuid text NOT NULL,
    type text NOT NULL,
    triggered_by text NOT NULL,
    settings text NOT NULL,
    status text NOT NULL,
    reason text,
    created_at bigint NOT NULL,
    started_at bigint,
    ended_at bigint,
    active_table text,
    attempt integer DEFAULT 0 NOT NULL,
    owner text,
    lease_until bigint,
    stop_reason text,
    progress text,
    result text,
    firing text,
    interruptions integer DEFAULT 0 NOT NULL,
    tallied text
);
CREATE TABLE public.spending (
    catalog text NOT NULL,
    table_uuid text NOT NULL,
    spent_at bigint NOT NULL,
    bytes bigint NOT NULL
);
CREATE TABLE public.staged (
    run_id text NOT NULL,
    id text NOT NULL,
    staged_at bigint NOT NULL,
    work text NOT NULL
);
CREATE TABLE public.store_identity (
    only_row integer NOT NULL,
    id text NOT NULL
);
INSERT INTO public.admin_changes VALUES ('8905b98b-33f2-48b5-9d4d-9c94a1290a64', 1799021101000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'compacted', 'Started lite run 84eb9da1-4292-4991-95fa-e46073497fac.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('c76d91ff-d1de-437a-9219-b69bec5814bc', 1799021103000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'empty', 'Started full run e7a4e12e-cee2-49f3-86ed-94d8765592aa.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('66091f55-4346-4ed4-906c-52b5f34533d9', 1799021104000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'empty', 'Started expire run 7ff908be-68af-4354-8916-dc04bf0b94d9.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('bfa4f411-cb08-4b89-9fd2-7498f6019d47', 1799021105000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'empty', 'Started manifests run be330835-3a16-4322-ae15-940a0f9abaef.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('8b082e75-ff5e-4cb6-8852-1892465974f4', 1799021106000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'empty', 'Started orphans run 3f31b37c-f8f5-4db8-984e-0ab66166134b.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('dedc620b-9c2a-4277-bc95-4c1ddf27a821', 1799021107000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'empty', 'Started retention run c2c63bae-6bf5-4c84-9a8b-8ab6f9b12fc4.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('da04c385-f278-4cf3-baae-2bc568944b92', 1799021112000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'no_gc', 'Started expire run 709502c3-10b8-4658-a252-6a0043ab7900.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('1b275a7f-752a-4409-992b-dd0947875191', 1799021115000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'spent_budget', 'Started lite run c7b48b8d-760a-4a08-8508-f72052357a00.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('3af61140-0f0e-4aef-aad7-af581e7c4836', 1799021118000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'refused_commit', 'Started lite run c71de348-3e6f-4fa9-8947-bfa677a9d556.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('2f091363-d559-4b41-a116-d6fef4a1fdc4', 1799021119000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'refused_expiry', 'Started expire run f600d426-75de-4082-9096-23889dca4065.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('e0348414-ec1a-48d5-b8c8-f929299d16b4', 1799021120000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'failing', 'Started lite run 6e3cc857-0957-46ce-b426-b78706fc68b5.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('0ebb5673-7389-4961-9de7-1b9c0d44599f', 1799021121000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'failing', 'Started lite run 5323b54d-de60-4024-b472-0c3480f96718.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('c7025a89-e4d3-4c76-a078-6138fcbb6dfd', 1799021122000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'expired', 'Started expire run 1f569d77-ec4e-4f24-ad91-b55a716ff414.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('61cc6a42-3815-43b2-aeef-fc6d39ae4259', 1799021123000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'cancelled', 'Started lite run 6cb1e26f-90f6-4913-9833-e3f545ccf973.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('7dc3332a-6535-458b-8ca9-dd6636c4b875', 1799021123000, 'admin', '127.0.0.1', NULL, 'cancel', 'default', '["sales"]', 'cancelled', 'Cancel lite run 6cb1e26f-90f6-4913-9833-e3f545ccf973.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('73659f1d-c798-47f1-b228-10c1f3169239', 1799021124000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'dropped', 'Started lite run 853de70d-ba8d-4eb1-a9a7-bb10a2e6776c.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('2a6dc0ed-fa12-4c82-9498-cc6c5706b6b4', 1799021125000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'paused', 'Started lite run 40d3cfa3-d06e-43f6-a9b5-30bc538b6834.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('d0ec701d-17d6-4d10-91e5-374cf2c79e89', 1799021125000, 'admin', '127.0.0.1', NULL, 'pause', 'default', '["sales"]', 'paused', 'Maintenance of table sales.paused: An audit is in progress.', 'done', NULL);
INSERT INTO public.admin_changes VALUES ('a36bf565-f700-40ff-a5b9-6d7224038879', 1799021126000, 'admin', '127.0.0.1', NULL, 'run', 'default', '["sales"]', 'queued', 'Started lite run ec63bf8b-0602-425d-b3d4-040253d8c9cc.', 'done', NULL);
INSERT INTO public.catalogs VALUES ('added', '{"name":"added","uri":"http://catalog.invalid","policy":{},"sealed-properties":"hnSswVDM5KXj1GRfl1qbRAk4g72n4e5ajv/6VxyZdJiFd5Q2jLww2yLJ/UgTyTVwUl3Jz1BHmBPE0PT98egY7bNnIiRD/LHMGDV6dcSkxjkgPUL0A3xuKc2owKIO4zaaaQvI65bYBO+h4FDHaXVuGUtDGsLIbRx4XgXlPTYvnJo="}');
INSERT INTO public.counters VALUES ('default', 'ea64739c-54ce-46a1-9d2a-64eb12a5e942', 'deletes-carried-over', 0);
INSERT INTO public.counters VALUES ('default', '25388519-6554-480c-ba14-5bdbd02fa875', 'cpu-micros', 111407);
INSERT INTO public.counters VALUES ('default', 'ea64739c-54ce-46a1-9d2a-64eb12a5e942', 'cpu-micros', 270769);
INSERT INTO public.counters VALUES ('default', '0bf1a750-3f8b-4042-b62c-233933424e82', 'cpu-micros', 2962);
INSERT INTO public.counters VALUES ('default', '1f67e228-ea72-4026-a623-48c5650c3d9e', 'cpu-micros', 18864);
INSERT INTO public.counters VALUES ('default', '6b451845-6562-4859-a2e1-09c50920d525', 'cpu-micros', 12040);
INSERT INTO public.counters VALUES ('default', 'c5afbf95-33a4-482d-abc5-750ec87614cc', 'cpu-micros', 2907);
INSERT INTO public.counters VALUES ('default', 'd605bdde-c5c0-4151-a76f-28e5c7717f9a', 'cpu-micros', 16510);
INSERT INTO public.counters VALUES ('default', '0bf1a750-3f8b-4042-b62c-233933424e82', 'expire.runs-skipped', 1);
INSERT INTO public.counters VALUES ('default', '1f67e228-ea72-4026-a623-48c5650c3d9e', 'expire.runs-skipped', 1);
INSERT INTO public.counters VALUES ('default', '25388519-6554-480c-ba14-5bdbd02fa875', 'expire.runs-skipped', 1);
INSERT INTO public.counters VALUES ('default', '25388519-6554-480c-ba14-5bdbd02fa875', 'full.runs-skipped', 1);
INSERT INTO public.counters VALUES ('default', '25388519-6554-480c-ba14-5bdbd02fa875', 'manifests.runs-skipped', 1);
INSERT INTO public.counters VALUES ('default', '25388519-6554-480c-ba14-5bdbd02fa875', 'orphans.runs-skipped', 1);
INSERT INTO public.counters VALUES ('default', '25388519-6554-480c-ba14-5bdbd02fa875', 'retention.runs-failed', 1);
INSERT INTO public.counters VALUES ('default', '35e1460b-d097-4de9-9d12-e8e1ad91a01e', 'lite.runs-skipped', 2);
INSERT INTO public.counters VALUES ('default', '6b451845-6562-4859-a2e1-09c50920d525', 'lite.runs-skipped', 1);
INSERT INTO public.counters VALUES ('default', 'c5afbf95-33a4-482d-abc5-750ec87614cc', 'lite.runs-skipped', 1);
INSERT INTO public.counters VALUES ('default', 'd605bdde-c5c0-4151-a76f-28e5c7717f9a', 'lite.runs-skipped', 1);
INSERT INTO public.counters VALUES ('default', 'ea64739c-54ce-46a1-9d2a-64eb12a5e942', 'lite.bytes-added', 433);
INSERT INTO public.counters VALUES ('default', 'ea64739c-54ce-46a1-9d2a-64eb12a5e942', 'lite.bytes-removed', 1272);
INSERT INTO public.counters VALUES ('default', 'ea64739c-54ce-46a1-9d2a-64eb12a5e942', 'lite.files-added', 1);
INSERT INTO public.counters VALUES ('default', 'ea64739c-54ce-46a1-9d2a-64eb12a5e942', 'lite.files-removed', 3);
INSERT INTO public.counters VALUES ('default', 'ea64739c-54ce-46a1-9d2a-64eb12a5e942', 'lite.runs-skipped', 1);
INSERT INTO public.counters VALUES ('default', 'ea64739c-54ce-46a1-9d2a-64eb12a5e942', 'lite.runs-success', 1);
INSERT INTO public.counters VALUES ('default', 'fccf077b-98b6-47ee-8c03-adb20098438b', 'lite.bytes-added', 436);
INSERT INTO public.counters VALUES ('default', 'fccf077b-98b6-47ee-8c03-adb20098438b', 'lite.bytes-removed', 2120);
INSERT INTO public.counters VALUES ('default', 'fccf077b-98b6-47ee-8c03-adb20098438b', 'lite.files-added', 1);
INSERT INTO public.counters VALUES ('default', 'fccf077b-98b6-47ee-8c03-adb20098438b', 'lite.files-removed', 5);
INSERT INTO public.counters VALUES ('default', 'fccf077b-98b6-47ee-8c03-adb20098438b', 'lite.runs-skipped', 1);
INSERT INTO public.counters VALUES ('default', 'fccf077b-98b6-47ee-8c03-adb20098438b', 'lite.runs-success', 1);
INSERT INTO public.counters VALUES ('default', '35e1460b-d097-4de9-9d12-e8e1ad91a01e', 'cpu-micros', 5460);
INSERT INTO public.counters VALUES ('default', '5c0df131-8085-4468-aacc-4220a2f83a52', 'cpu-micros', 59056);
INSERT INTO public.counters VALUES ('default', '5c0df131-8085-4468-aacc-4220a2f83a52', 'deletes-carried-over', 0);
INSERT INTO public.counters VALUES ('default', 'fccf077b-98b6-47ee-8c03-adb20098438b', 'cpu-micros', 45886);
INSERT INTO public.counters VALUES ('default', 'fccf077b-98b6-47ee-8c03-adb20098438b', 'deletes-carried-over', 0);
INSERT INTO public.counters VALUES ('default', '5ac7217e-2a15-4cae-95c0-e02f0fe0f091', 'bytes-thrown-away', 1272);
INSERT INTO public.counters VALUES ('default', '5ac7217e-2a15-4cae-95c0-e02f0fe0f091', 'groups-thrown-away', 1);
INSERT INTO public.counters VALUES ('default', '4316cdc5-edf6-46fa-b4a9-89f661d5e710', 'cpu-micros', 37147);
INSERT INTO public.counters VALUES ('default', '5ac7217e-2a15-4cae-95c0-e02f0fe0f091', 'cpu-micros', 38482);
INSERT INTO public.counters VALUES ('default', '66818832-1ebb-4567-8188-4d6fdabf6f93', 'bytes-thrown-away', 2544);
INSERT INTO public.counters VALUES ('default', '66818832-1ebb-4567-8188-4d6fdabf6f93', 'cpu-micros', 23253);
INSERT INTO public.counters VALUES ('default', '66818832-1ebb-4567-8188-4d6fdabf6f93', 'groups-thrown-away', 2);
INSERT INTO public.counters VALUES ('default', 'c699157b-66f7-4e72-9d4c-ed56241b741a', 'cpu-micros', 35582);
INSERT INTO public.counters VALUES ('default', '2846fd9f-8aaa-4c5f-8d6e-c637f710651c', 'lite.runs-cancelled', 1);
INSERT INTO public.counters VALUES ('default', '4316cdc5-edf6-46fa-b4a9-89f661d5e710', 'expire.runs-failed', 1);
INSERT INTO public.counters VALUES ('default', '5ac7217e-2a15-4cae-95c0-e02f0fe0f091', 'lite.runs-failed', 1);
INSERT INTO public.counters VALUES ('default', '5c0df131-8085-4468-aacc-4220a2f83a52', 'full.bytes-added', 858);
INSERT INTO public.counters VALUES ('default', '5c0df131-8085-4468-aacc-4220a2f83a52', 'full.bytes-removed', 1696);
INSERT INTO public.counters VALUES ('default', '5c0df131-8085-4468-aacc-4220a2f83a52', 'full.counted-groups-put-off', 1);
INSERT INTO public.counters VALUES ('default', '5c0df131-8085-4468-aacc-4220a2f83a52', 'full.files-added', 2);
INSERT INTO public.counters VALUES ('default', '5c0df131-8085-4468-aacc-4220a2f83a52', 'full.files-removed', 4);
INSERT INTO public.counters VALUES ('default', '5c0df131-8085-4468-aacc-4220a2f83a52', 'full.runs-success', 1);
INSERT INTO public.counters VALUES ('default', '66818832-1ebb-4567-8188-4d6fdabf6f93', 'lite.runs-failed', 2);
INSERT INTO public.counters VALUES ('default', 'c699157b-66f7-4e72-9d4c-ed56241b741a', 'expire.counted-bytes', 4456);
INSERT INTO public.counters VALUES ('default', 'c699157b-66f7-4e72-9d4c-ed56241b741a', 'expire.counted-files', 1);
INSERT INTO public.counters VALUES ('default', 'c699157b-66f7-4e72-9d4c-ed56241b741a', 'expire.counted-snapshots', 1);
INSERT INTO public.counters VALUES ('default', 'c699157b-66f7-4e72-9d4c-ed56241b741a', 'expire.runs-success', 1);
INSERT INTO public.counters VALUES ('default', 'd72581e1-5415-4598-8293-339927836dcf', 'cpu-micros', 2139);
INSERT INTO public.counters VALUES ('default', 'eb13834c-7083-4d2a-9585-e70e2fa3f75b', 'cpu-micros', 1662);
INSERT INTO public.deletions VALUES ('default', 'c699157b-66f7-4e72-9d4c-ed56241b741a', '${warehouse}/sales/expired/metadata/snap-1190723959143639218-1-dc273c74-c2ca-46d0-b0d2-6b2caf5dfa47.avro', 4456, '1f569d77-ec4e-4f24-ad91-b55a716ff414', 'waiting', 1799024722000, NULL);
INSERT INTO public.flyway_schema_history VALUES (1, '1', 'runs', 'SQL', 'V1__runs.sql', 945092566, 'sinter', '2026-12-31 15:08:58.486575', 12, true);
INSERT INTO public.flyway_schema_history VALUES (2, '2', 'cleanup', 'SQL', 'V2__cleanup.sql', 258167228, 'sinter', '2026-12-31 15:08:58.522373', 6, true);
INSERT INTO public.flyway_schema_history VALUES (3, '3', 'catalogs', 'SQL', 'V3__catalogs.sql', 1318249714, 'sinter', '2026-12-31 15:08:58.533032', 2, true);
INSERT INTO public.flyway_schema_history VALUES (4, '4', 'cluster', 'SQL', 'V4__cluster.sql', -394863920, 'sinter', '2026-12-31 15:08:58.540809', 4, true);
INSERT INTO public.flyway_schema_history VALUES (5, '5', 'admin', 'SQL', 'V5__admin.sql', -1686229264, 'sinter', '2026-12-31 15:08:58.552075', 6, true);
INSERT INTO public.flyway_schema_history VALUES (6, '6', 'reads', 'SQL', 'V6__reads.sql', 1406055214, 'sinter', '2026-12-31 15:08:58.563936', 3, true);
INSERT INTO public.health_samples VALUES ('default', '1f67e228-ea72-4026-a623-48c5650c3d9e', 1799021117000, 95, 2, 0, 848, 0);
INSERT INTO public.health_samples VALUES ('default', '0bf1a750-3f8b-4042-b62c-233933424e82', 1799021117000, 92, 3, 0, 1272, 0);
INSERT INTO public.health_samples VALUES ('default', 'd605bdde-c5c0-4151-a76f-28e5c7717f9a', 1799021117000, 92, 3, 0, 1272, 0);
INSERT INTO public.health_samples VALUES ('default', '35e1460b-d097-4de9-9d12-e8e1ad91a01e', 1799021117000, 92, 3, 0, 1272, 0);
INSERT INTO public.health_samples VALUES ('default', '6b451845-6562-4859-a2e1-09c50920d525', 1799021117000, 92, 3, 0, 1272, 0);
INSERT INTO public.health_samples VALUES ('default', 'c5afbf95-33a4-482d-abc5-750ec87614cc', 1799021117000, 92, 3, 0, 1272, 0);
INSERT INTO public.health_samples VALUES ('default', '25388519-6554-480c-ba14-5bdbd02fa875', 1799021117000, 100, 0, 0, 0, 0);
INSERT INTO public.health_samples VALUES ('default', 'fccf077b-98b6-47ee-8c03-adb20098438b', 1799021117000, 89, 4, 0, 1708, 0);
INSERT INTO public.health_samples VALUES ('default', 'ea64739c-54ce-46a1-9d2a-64eb12a5e942', 1799021117000, 100, 1, 0, 433, 0);
INSERT INTO public.pauses VALUES ('["default","d72581e1-5415-4598-8293-339927836dcf",false]', '{"scope":{"catalog":"default","namespace":["sales"],"name":"paused","table-uuid":"d72581e1-5415-4598-8293-339927836dcf","deletes":false},"reason":"An audit is in progress.","since":"2027-01-04T00:05:25Z"}');
INSERT INTO public.receipts VALUES ('84eb9da1-4292-4991-95fa-e46073497fac', 4015477945162271964, 'landed', 1799107501000, '{"table-uuid":"ea64739c-54ce-46a1-9d2a-64eb12a5e942","snapshot-id":4015477945162271964,"parent-id":1811310768198095971,"sequence-number":2,"time":"2027-01-04T00:05:01Z","effect":"KEEPS_ROWS","moves":[{"inputs":["${warehouse}/sales/compacted/data/00000-0-7cda981c-5a1d-4e88-9d0a-9f8f69d02d3c-00001.parquet","${warehouse}/sales/compacted/data/00000-0-93bc2f36-9bb7-4ecc-bf02-6cbe90d55c0e-00001.parquet","${warehouse}/sales/compacted/data/00000-0-8f449804-be24-41cc-aa36-68067140c259-00001.parquet"],"row-map":"${warehouse}/sales/compacted/_sinter/e243232e-bcea-4584-bfde-3d46770a53a5.rowmap"}],"staged":["7624e1a6-ecb3-4547-b18b-d2678cf474bd"],"files":["${warehouse}/sales/compacted/metadata/snap-4015477945162271964-1-fe762de2-b436-42ba-abd0-bc8383c3f544.avro","${warehouse}/sales/compacted/metadata/b8363dbe-fddd-4eba-b73c-95561f0cf16f-m0.avro","${warehouse}/sales/compacted/metadata/e359343f-bfaa-4330-8f3c-6561594eadac-m0.avro","${warehouse}/sales/compacted/data/sinter-lite-713cfdd3-9e79-485a-a31d-b1db245ea63c.parquet","${warehouse}/sales/compacted/_sinter/e243232e-bcea-4584-bfde-3d46770a53a5.rowmap"],"removed":{"data-files":3,"data-bytes":1272,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":1,"data-bytes":433,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"carried-over":0}');
INSERT INTO public.receipts VALUES ('c7b48b8d-760a-4a08-8508-f72052357a00', 278268953568686927, 'landed', 1799107515000, '{"table-uuid":"fccf077b-98b6-47ee-8c03-adb20098438b","snapshot-id":278268953568686927,"parent-id":2523839882440952906,"sequence-number":2,"time":"2027-01-04T00:05:15Z","effect":"KEEPS_ROWS","moves":[{"inputs":["${warehouse}/sales/spent_budget/data/00000-0-f8c67714-af6c-49e2-9883-a5c6c21e3c86-00001.parquet","${warehouse}/sales/spent_budget/data/00000-0-392e3ef3-d46e-4917-81eb-965f2ec50f83-00001.parquet","${warehouse}/sales/spent_budget/data/00000-0-8429dacd-ed6b-40be-93ec-ab7c0f7ab798-00001.parquet","${warehouse}/sales/spent_budget/data/00000-0-99ebaf64-9f45-4d14-bdd9-7d131f80b5c4-00001.parquet","${warehouse}/sales/spent_budget/data/00000-0-65ace01a-84a5-48ac-8cdf-f94a63203192-00001.parquet"],"row-map":"${warehouse}/sales/spent_budget/_sinter/58569747-fa96-4f9b-8a17-0f212913b845.rowmap"}],"staged":["040652cc-d751-435a-9591-373a2fde0ddb"],"files":["${warehouse}/sales/spent_budget/metadata/snap-278268953568686927-1-a642bbab-984e-4fc4-a896-f3b93793026e.avro","${warehouse}/sales/spent_budget/metadata/14405c61-3449-46f6-b6ca-93a967d33aeb-m0.avro","${warehouse}/sales/spent_budget/metadata/4d1fb770-3646-49f3-b6cd-12970e004c70-m0.avro","${warehouse}/sales/spent_budget/data/sinter-lite-2183a1be-7058-4f91-8b75-a0246145a41d.parquet","${warehouse}/sales/spent_budget/_sinter/58569747-fa96-4f9b-8a17-0f212913b845.rowmap"],"removed":{"data-files":5,"data-bytes":2120,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":1,"data-bytes":436,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"carried-over":0}');
INSERT INTO public.receipts VALUES ('3810ef72-e3a0-4762-b0d9-ad43693d57fb', 314902847674463127, 'landed', 1799107517000, '{"table-uuid":"5c0df131-8085-4468-aacc-4220a2f83a52","snapshot-id":314902847674463127,"parent-id":7624785272858858887,"sequence-number":2,"time":"2027-01-04T00:05:17Z","effect":"KEEPS_ROWS","moves":[{"inputs":["${warehouse}/sales/cut_short/data/id_trunc=2/00000-0-16421f23-9eb8-4285-a01a-49df8eb303e7-00001.parquet","${warehouse}/sales/cut_short/data/id_trunc=2/00000-0-68b6dfc7-3ee3-4759-8178-91c2c22c6500-00001.parquet"],"row-map":"${warehouse}/sales/cut_short/_sinter/aae603df-35a8-4e74-86ea-094086eea61b.rowmap"},{"inputs":["${warehouse}/sales/cut_short/data/id_trunc=0/00000-0-ab672989-3088-4e6a-a3b1-12e317a9d984-00001.parquet","${warehouse}/sales/cut_short/data/id_trunc=0/00000-0-ae886dc4-b011-4070-a99f-1c87f8f6eafb-00001.parquet"],"row-map":"${warehouse}/sales/cut_short/_sinter/2089080f-c38f-4cc0-b3d0-82b16ec78beb.rowmap"}],"staged":["5b8f7ebc-78f7-4f5c-be0b-873c1edfb8af","5de5374a-6417-4fc4-964f-609309f09a0f"],"files":["${warehouse}/sales/cut_short/metadata/snap-314902847674463127-1-561268c6-4d2d-4382-9656-ce280e297019.avro","${warehouse}/sales/cut_short/metadata/133f927c-d686-4908-9840-40ba3dc11bd1-m0.avro","${warehouse}/sales/cut_short/metadata/1ba231cf-ca43-48b5-a6b2-af35e1c7d5d5-m0.avro","${warehouse}/sales/cut_short/metadata/bd0b5fa0-f4c0-45ae-b772-ade991e6a7e9-m0.avro","${warehouse}/sales/cut_short/data/id_trunc=2/sinter-full-3f020d6a-0011-4027-9b76-597572076e77.parquet","${warehouse}/sales/cut_short/data/id_trunc=0/sinter-full-8338314a-5fe9-4f26-9489-65e0663dab24.parquet","${warehouse}/sales/cut_short/_sinter/aae603df-35a8-4e74-86ea-094086eea61b.rowmap","${warehouse}/sales/cut_short/_sinter/2089080f-c38f-4cc0-b3d0-82b16ec78beb.rowmap"],"removed":{"data-files":4,"data-bytes":1696,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":2,"data-bytes":858,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"carried-over":0}');
INSERT INTO public.run_logs VALUES ('84eb9da1-4292-4991-95fa-e46073497fac', 1, 1799021101000, 'Planned 1 group over 3 files (1.2KB) in 1 partition.');
INSERT INTO public.run_logs VALUES ('84eb9da1-4292-4991-95fa-e46073497fac', 2, 1799021101000, 'Group 1: Rewriting 3 files (1.2KB) on 127.0.0.1:44009.');
INSERT INTO public.run_logs VALUES ('84eb9da1-4292-4991-95fa-e46073497fac', 3, 1799021101000, 'Group 1: Wrote 1 file (433B) with 3 rows.');
INSERT INTO public.run_logs VALUES ('84eb9da1-4292-4991-95fa-e46073497fac', 4, 1799021101000, 'Published snapshot 4015477945162271964: removed 3 data files and 0 delete files (1.2KB), added 1 data file and 0 delete files (433B).');
INSERT INTO public.run_logs VALUES ('84eb9da1-4292-4991-95fa-e46073497fac', 5, 1799021101000, 'Rewrote 1.2KB (columnar).');
INSERT INTO public.run_logs VALUES ('c7b48b8d-760a-4a08-8508-f72052357a00', 1, 1799021115000, 'Planned 1 group over 5 files (2.1KB) in 1 partition.');
INSERT INTO public.run_logs VALUES ('c7b48b8d-760a-4a08-8508-f72052357a00', 2, 1799021115000, 'Group 1: Rewriting 5 files (2.1KB) on 127.0.0.1:44009.');
INSERT INTO public.run_logs VALUES ('c7b48b8d-760a-4a08-8508-f72052357a00', 3, 1799021115000, 'Group 1: Wrote 1 file (436B) with 5 rows.');
INSERT INTO public.run_logs VALUES ('c7b48b8d-760a-4a08-8508-f72052357a00', 4, 1799021115000, 'Published snapshot 278268953568686927: removed 5 data files and 0 delete files (2.1KB), added 1 data file and 0 delete files (436B).');
INSERT INTO public.run_logs VALUES ('c7b48b8d-760a-4a08-8508-f72052357a00', 5, 1799021115000, 'Rewrote 2.1KB (columnar).');
INSERT INTO public.run_logs VALUES ('3810ef72-e3a0-4762-b0d9-ad43693d57fb', 1, 1799021117000, 'Planned 3 groups over 6 files (2.5KB) in 3 partitions.');
INSERT INTO public.run_logs VALUES ('3810ef72-e3a0-4762-b0d9-ad43693d57fb', 2, 1799021117000, 'Group 1: Rewriting 2 files (848B) on 127.0.0.1:44009.');
INSERT INTO public.run_logs VALUES ('3810ef72-e3a0-4762-b0d9-ad43693d57fb', 3, 1799021117000, 'Group 2: Rewriting 2 files (848B) on 127.0.0.1:44009.');
INSERT INTO public.run_logs VALUES ('3810ef72-e3a0-4762-b0d9-ad43693d57fb', 4, 1799021117000, 'Group 2: Wrote 1 file (429B) with 2 rows.');
INSERT INTO public.run_logs VALUES ('3810ef72-e3a0-4762-b0d9-ad43693d57fb', 5, 1799021117000, 'The remaining groups are put off. The 1KB of sinter.budget.table are spent until 2027-01-05T00:00:00Z.');
INSERT INTO public.run_logs VALUES ('3810ef72-e3a0-4762-b0d9-ad43693d57fb', 6, 1799021117000, 'Group 1: Wrote 1 file (429B) with 2 rows.');
INSERT INTO public.run_logs VALUES ('3810ef72-e3a0-4762-b0d9-ad43693d57fb', 7, 1799021117000, 'Published snapshot 314902847674463127: removed 4 data files and 0 delete files (1.7KB), added 2 data files and 0 delete files (858B).');
INSERT INTO public.run_logs VALUES ('3810ef72-e3a0-4762-b0d9-ad43693d57fb', 8, 1799021117000, 'Rewrote 1.7KB (columnar).');
INSERT INTO public.run_logs VALUES ('c71de348-3e6f-4fa9-8947-bfa677a9d556', 1, 1799021118000, 'Planned 1 group over 3 files (1.2KB) in 1 partition.');
INSERT INTO public.run_logs VALUES ('c71de348-3e6f-4fa9-8947-bfa677a9d556', 2, 1799021118000, 'Group 1: Rewriting 3 files (1.2KB) on 127.0.0.1:44009.');
INSERT INTO public.run_logs VALUES ('c71de348-3e6f-4fa9-8947-bfa677a9d556', 3, 1799021118000, 'Group 1: Wrote 1 file (433B) with 3 rows.');
INSERT INTO public.run_logs VALUES ('c71de348-3e6f-4fa9-8947-bfa677a9d556', 4, 1799021118000, 'The catalog does not let Sinter commit to this table: Forbidden: This catalog is read-only.');
INSERT INTO public.run_logs VALUES ('6e3cc857-0957-46ce-b426-b78706fc68b5', 1, 1799021120000, 'Planned 1 group over 3 files (1.2KB) in 1 partition.');
INSERT INTO public.run_logs VALUES ('6e3cc857-0957-46ce-b426-b78706fc68b5', 2, 1799021120000, 'Group 1: Rewriting 3 files (1.2KB) on 127.0.0.1:44009.');
INSERT INTO public.run_logs VALUES ('6e3cc857-0957-46ce-b426-b78706fc68b5', 3, 1799021120000, 'Group 1: Not done on 127.0.0.1:44009: Cannot read ${warehouse}/sales/failing/data/00000-0-9090fe4b-b4d7-441e-97e5-0e45fefaff8f-00001.parquet: Cannot read ${warehouse}/sales/failing/data/00000-0-9090fe4b-b4d7-441e-97e5-0e45fefaff8f-00001.parquet: it does not exist');
INSERT INTO public.run_logs VALUES ('6e3cc857-0957-46ce-b426-b78706fc68b5', 4, 1799021120000, 'Cannot read ${warehouse}/sales/failing/data/00000-0-9090fe4b-b4d7-441e-97e5-0e45fefaff8f-00001.parquet: Cannot read ${warehouse}/sales/failing/data/00000-0-9090fe4b-b4d7-441e-97e5-0e45fefaff8f-00001.parquet: it does not exist');
INSERT INTO public.run_logs VALUES ('5323b54d-de60-4024-b472-0c3480f96718', 1, 1799021121000, 'Planned 1 group over 3 files (1.2KB) in 1 partition.');
INSERT INTO public.run_logs VALUES ('5323b54d-de60-4024-b472-0c3480f96718', 2, 1799021121000, 'Group 1: Rewriting 3 files (1.2KB) on 127.0.0.1:44009.');
INSERT INTO public.run_logs VALUES ('5323b54d-de60-4024-b472-0c3480f96718', 3, 1799021121000, 'Group 1: Not done on 127.0.0.1:44009: Cannot read ${warehouse}/sales/failing/data/00000-0-9090fe4b-b4d7-441e-97e5-0e45fefaff8f-00001.parquet: Cannot read ${warehouse}/sales/failing/data/00000-0-9090fe4b-b4d7-441e-97e5-0e45fefaff8f-00001.parquet: it does not exist');
INSERT INTO public.run_logs VALUES ('5323b54d-de60-4024-b472-0c3480f96718', 4, 1799021121000, 'Cannot read ${warehouse}/sales/failing/data/00000-0-9090fe4b-b4d7-441e-97e5-0e45fefaff8f-00001.parquet: Cannot read ${warehouse}/sales/failing/data/00000-0-9090fe4b-b4d7-441e-97e5-0e45fefaff8f-00001.parquet: it does not exist');
INSERT INTO public.run_logs VALUES ('1f569d77-ec4e-4f24-ad91-b55a716ff414', 1, 1799021122000, 'Expired 1 snapshot, which frees 1 file (4.4KB).');
INSERT INTO public.run_logs VALUES ('1f569d77-ec4e-4f24-ad91-b55a716ff414', 2, 1799021122000, 'The ledger holds 1 file (4.4KB), due from 2027-01-04T01:05:22Z. The server deletes them once they are due.');
INSERT INTO public.runs VALUES ('436fe7c8-9d13-4f6f-86da-1248c205b004', 'default', '["sales"]', 'spent_budget', 'fccf077b-98b6-47ee-8c03-adb20098438b', 'lite', 'batch', '{}', 'skipped', 'It is put off. The 1KB of sinter.budget.table are spent until 2027-01-05T00:00:00Z.', 1799021116000, 1799021116000, 1799021116000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021146000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('709502c3-10b8-4658-a252-6a0043ab7900', 'default', '["sales"]', 'no_gc', '1f67e228-ea72-4026-a623-48c5650c3d9e', 'expire', 'manual', '{}', 'skipped', 'The table has gc.enabled=false, so its files may be another''s, and none is deleted.', 1799021112000, 1799021112000, 1799021112000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021142000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('9ce6adb3-9832-4ac6-ac49-c3b4e697d392', 'default', '["sales"]', 'closed_window', '35e1460b-d097-4de9-9d12-e8e1ad91a01e', 'lite', 'batch', '{}', 'skipped', 'It is put off. The window of sinter.lite.window is closed until 2027-01-04T12:00:00Z.', 1799021114000, 1799021114000, 1799021114000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021144000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('15b785a5-eeca-40c6-b1ed-4d2df1819f08', 'default', '["sales"]', 'few_files', '6b451845-6562-4859-a2e1-09c50920d525', 'lite', 'batch', '{}', 'skipped', 'No partition gains enough files: the best gains 2, and sinter.lite.min-files is 10.', 1799021108000, 1799021108000, 1799021108000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021138000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('3f31b37c-f8f5-4db8-984e-0ab66166134b', 'default', '["sales"]', 'empty', '25388519-6554-480c-ba14-5bdbd02fa875', 'orphans', 'manual', '{}', 'skipped', 'No orphan is older than 3d.', 1799021106000, 1799021106000, 1799021106000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021136000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('413bff0c-0c42-4ee1-9bd7-6fa3ab498f47', 'default', '["sales"]', 'young', 'd605bdde-c5c0-4151-a76f-28e5c7717f9a', 'lite', 'batch', '{}', 'skipped', 'Each partition that needs work was written in the last 30d (sinter.lite.min-age).', 1799021109000, 1799021109000, 1799021109000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021139000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('46f9bc48-6ce5-4ded-aee8-619855e42097', 'default', '["sales"]', 'disabled', 'c5afbf95-33a4-482d-abc5-750ec87614cc', 'lite', 'batch', '{}', 'skipped', 'The table is not enabled. Set sinter.enabled to true.', 1799021110000, 1799021110000, 1799021110000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021140000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('7ff908be-68af-4354-8916-dc04bf0b94d9', 'default', '["sales"]', 'empty', '25388519-6554-480c-ba14-5bdbd02fa875', 'expire', 'manual', '{}', 'skipped', 'No snapshot is both old enough to expire and free of branches, tags, markers and holds.', 1799021104000, 1799021104000, 1799021104000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021134000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('84eb9da1-4292-4991-95fa-e46073497fac', 'default', '["sales"]', 'compacted', 'ea64739c-54ce-46a1-9d2a-64eb12a5e942', 'lite', 'manual', '{}', 'success', NULL, 1799021101000, 1799021101000, 1799021101000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021131000, NULL, '{"groups":1,"groups-done":1,"bytes":1272,"bytes-done":1272}', '{"removed":{"data-files":3,"data-bytes":1272,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":1,"data-bytes":433,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{"columnar":1272},"counts":{}}', NULL, 0, '{"removed":{"data-files":3,"data-bytes":1272,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":1,"data-bytes":433,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{"columnar":1272},"counts":{}}');
INSERT INTO public.runs VALUES ('9533b6d7-b61e-4354-b5ab-9d81ee5774af', 'default', '["sales"]', 'job_disabled', '0bf1a750-3f8b-4042-b62c-233933424e82', 'expire', 'batch', '{}', 'skipped', 'The job is off. Set sinter.expire.enabled to true.', 1799021111000, 1799021111000, 1799021111000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021141000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('b2325683-e4dd-441b-9aa1-a6cac556ece6', 'default', '["sales"]', 'compacted', 'ea64739c-54ce-46a1-9d2a-64eb12a5e942', 'lite', 'batch', '{}', 'skipped', 'No files are worth merging, and no delete file can be removed.', 1799021102000, 1799021102000, 1799021102000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021132000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('be330835-3a16-4322-ae15-940a0f9abaef', 'default', '["sales"]', 'empty', '25388519-6554-480c-ba14-5bdbd02fa875', 'manifests', 'manual', '{}', 'skipped', 'The table has 0 manifests, and none is worth merging.', 1799021105000, 1799021105000, 1799021105000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021135000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('c2c63bae-6bf5-4c84-9a8b-8ab6f9b12fc4', 'default', '["sales"]', 'empty', '25388519-6554-480c-ba14-5bdbd02fa875', 'retention', 'manual', '{}', 'failed', 'Row retention needs a column and a number of days. Give --column and --keep, or set sinter.retention.column and sinter.retention.keep on the table.', 1799021107000, 1799021107000, 1799021107000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021137000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('c7b48b8d-760a-4a08-8508-f72052357a00', 'default', '["sales"]', 'spent_budget', 'fccf077b-98b6-47ee-8c03-adb20098438b', 'lite', 'manual', '{}', 'success', NULL, 1799021115000, 1799021115000, 1799021115000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021145000, NULL, '{"groups":1,"groups-done":1,"bytes":2120,"bytes-done":2120}', '{"removed":{"data-files":5,"data-bytes":2120,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":1,"data-bytes":436,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{"columnar":2120},"counts":{}}', NULL, 0, '{"removed":{"data-files":5,"data-bytes":2120,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":1,"data-bytes":436,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{"columnar":2120},"counts":{}}');
INSERT INTO public.runs VALUES ('e7a4e12e-cee2-49f3-86ed-94d8765592aa', 'default', '["sales"]', 'empty', '25388519-6554-480c-ba14-5bdbd02fa875', 'full', 'manual', '{}', 'skipped', 'The table has no files.', 1799021103000, 1799021103000, 1799021103000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021133000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('fb38477a-a752-4868-aa1d-0d2820b3f215', 'default', '["sales"]', 'closed_window', '35e1460b-d097-4de9-9d12-e8e1ad91a01e', 'lite', 'batch', '{}', 'skipped', 'It is put off. The window of sinter.lite.window is closed until 2027-01-04T12:00:00Z.', 1799021113000, 1799021113000, 1799021113000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021143000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('6cb1e26f-90f6-4913-9833-e3f545ccf973', 'default', '["sales"]', 'cancelled', '2846fd9f-8aaa-4c5f-8d6e-c637f710651c', 'lite', 'manual', '{}', 'cancelled', 'An admin cancelled it.', 1799021123000, NULL, 1799021123000, NULL, 0, NULL, NULL, 'An admin cancelled it.', NULL, NULL, NULL, 0, '');
INSERT INTO public.runs VALUES ('40d3cfa3-d06e-43f6-a9b5-30bc538b6834', 'default', '["sales"]', 'paused', 'd72581e1-5415-4598-8293-339927836dcf', 'lite', 'manual', '{}', 'skipped', 'Maintenance of table sales.paused is paused since 2027-01-04T00:05:25Z: An audit is in progress.', 1799021125000, 1799021125000, 1799021125000, NULL, 1, 'member:7baf9119-d48f-4de4-afab-ff95e7c76564', 1799021155000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, NULL);
INSERT INTO public.runs VALUES ('1f569d77-ec4e-4f24-ad91-b55a716ff414', 'default', '["sales"]', 'expired', 'c699157b-66f7-4e72-9d4c-ed56241b741a', 'expire', 'manual', '{}', 'success', NULL, 1799021122000, 1799021122000, 1799021122000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021152000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{"snapshots":1,"files":1,"bytes":4456}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{"snapshots":1,"files":1,"bytes":4456}}');
INSERT INTO public.runs VALUES ('3810ef72-e3a0-4762-b0d9-ad43693d57fb', 'default', '["sales"]', 'cut_short', '5c0df131-8085-4468-aacc-4220a2f83a52', 'full', 'batch', '{}', 'success', NULL, 1799021117000, 1799021117000, 1799021117000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021147000, NULL, '{"groups":3,"groups-done":3,"bytes":2544,"bytes-done":2544}', '{"removed":{"data-files":4,"data-bytes":1696,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":2,"data-bytes":858,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{"columnar":1696},"counts":{"groups-put-off":1}}', NULL, 0, '{"removed":{"data-files":4,"data-bytes":1696,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":2,"data-bytes":858,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{"columnar":1696},"counts":{"groups-put-off":1}}');
INSERT INTO public.runs VALUES ('5323b54d-de60-4024-b472-0c3480f96718', 'default', '["sales"]', 'failing', '66818832-1ebb-4567-8188-4d6fdabf6f93', 'lite', 'manual', '{}', 'failed', 'Cannot read ${warehouse}/sales/failing/data/00000-0-9090fe4b-b4d7-441e-97e5-0e45fefaff8f-00001.parquet: Cannot read ${warehouse}/sales/failing/data/00000-0-9090fe4b-b4d7-441e-97e5-0e45fefaff8f-00001.parquet: it does not exist', 1799021121000, 1799021121000, 1799021121000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021151000, NULL, '{"groups":1,"groups-done":0,"bytes":1272,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('6e3cc857-0957-46ce-b426-b78706fc68b5', 'default', '["sales"]', 'failing', '66818832-1ebb-4567-8188-4d6fdabf6f93', 'lite', 'manual', '{}', 'failed', 'Cannot read ${warehouse}/sales/failing/data/00000-0-9090fe4b-b4d7-441e-97e5-0e45fefaff8f-00001.parquet: Cannot read ${warehouse}/sales/failing/data/00000-0-9090fe4b-b4d7-441e-97e5-0e45fefaff8f-00001.parquet: it does not exist', 1799021120000, 1799021120000, 1799021120000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021150000, NULL, '{"groups":1,"groups-done":0,"bytes":1272,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('c71de348-3e6f-4fa9-8947-bfa677a9d556', 'default', '["sales"]', 'refused_commit', '5ac7217e-2a15-4cae-95c0-e02f0fe0f091', 'lite', 'manual', '{}', 'failed', 'The catalog does not let Sinter commit to this table: Forbidden: This catalog is read-only.', 1799021118000, 1799021118000, 1799021118000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021148000, NULL, '{"groups":1,"groups-done":1,"bytes":1272,"bytes-done":1272}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('f600d426-75de-4082-9096-23889dca4065', 'default', '["sales"]', 'refused_expiry', '4316cdc5-edf6-46fa-b4a9-89f661d5e710', 'expire', 'manual', '{}', 'failed', 'The catalog does not let Sinter expire snapshots: Malformed request: This catalog manages snapshots itself.', 1799021119000, 1799021119000, 1799021119000, NULL, 1, 'member:4b910127-1f74-47fa-a6ce-45179a428046', 1799021149000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}');
INSERT INTO public.runs VALUES ('853de70d-ba8d-4eb1-a9a7-bb10a2e6776c', 'default', '["sales"]', 'dropped', 'eb13834c-7083-4d2a-9585-e70e2fa3f75b', 'lite', 'manual', '{}', 'skipped', 'The table no longer exists.', 1799021124000, 1799021125000, 1799021125000, NULL, 1, 'member:7baf9119-d48f-4de4-afab-ff95e7c76564', 1799021155000, NULL, '{"groups":0,"groups-done":0,"bytes":0,"bytes-done":0}', '{"removed":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"added":{"data-files":0,"data-bytes":0,"position-delete-files":0,"position-delete-bytes":0,"equality-delete-files":0,"equality-delete-bytes":0},"input-bytes-by-path":{},"counts":{}}', NULL, 0, NULL);
INSERT INTO public.runs VALUES ('ec63bf8b-0602-425d-b3d4-040253d8c9cc', 'default', '["sales"]', 'queued', '09601611-722e-4f92-9438-152541bdadf2', 'lite', 'manual', '{}', 'queued', NULL, 1799021126000, NULL, NULL, 'default/09601611-722e-4f92-9438-152541bdadf2', 0, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO public.spending VALUES ('default', 'ea64739c-54ce-46a1-9d2a-64eb12a5e942', 1799020800000, 1272);
INSERT INTO public.spending VALUES ('default', 'fccf077b-98b6-47ee-8c03-adb20098438b', 1799020800000, 2120);
INSERT INTO public.spending VALUES ('default', '5c0df131-8085-4468-aacc-4220a2f83a52', 1799020800000, 1696);
INSERT INTO public.spending VALUES ('default', '5ac7217e-2a15-4cae-95c0-e02f0fe0f091', 1799020800000, 1272);
INSERT INTO public.spending VALUES ('default', '', 1799020800000, 8904);
INSERT INTO public.spending VALUES ('default', '66818832-1ebb-4567-8188-4d6fdabf6f93', 1799020800000, 2544);
INSERT INTO public.store_identity VALUES (1, '9ea53be0-6465-4172-8a4d-298e74bb14a3');
ALTER TABLE ONLY public.admin_changes
    ADD CONSTRAINT admin_changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.catalogs
    ADD CONSTRAINT catalogs_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.counters
    ADD CONSTRAINT counters_pkey PRIMARY KEY (catalog, table_uuid, name);
ALTER TABLE ONLY public.deletions
    ADD CONSTRAINT deletions_pkey PRIMARY KEY (catalog, table_uuid, location);
ALTER TABLE ONLY public.expiries
    ADD CONSTRAINT expiries_pkey PRIMARY KEY (catalog, table_uuid);
ALTER TABLE ONLY public.flyway_schema_history
    ADD CONSTRAINT flyway_schema_history_pk PRIMARY KEY (installed_rank);
ALTER TABLE ONLY public.health_samples
    ADD CONSTRAINT health_samples_pkey PRIMARY KEY (catalog, table_uuid, sampled_at);
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (fact);
ALTER TABLE ONLY public.pauses
    ADD CONSTRAINT pauses_pkey PRIMARY KEY (scope);
ALTER TABLE ONLY public.read_activity
    ADD CONSTRAINT read_activity_pkey PRIMARY KEY (catalog, table_uuid);
ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (run_id, snapshot_id);
ALTER TABLE ONLY public.run_files
    ADD CONSTRAINT run_files_pkey PRIMARY KEY (run_id, location);
ALTER TABLE ONLY public.run_logs
    ADD CONSTRAINT run_logs_pkey PRIMARY KEY (run_id, line);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_active_table_key UNIQUE (active_table);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.spending
    ADD CONSTRAINT spending_pkey PRIMARY KEY (catalog, table_uuid, spent_at);
ALTER TABLE ONLY public.staged
    ADD CONSTRAINT staged_pkey PRIMARY KEY (run_id, id);
ALTER TABLE ONLY public.store_identity
    ADD CONSTRAINT store_identity_pkey PRIMARY KEY (only_row);
CREATE INDEX admin_changes_by_time ON public.admin_changes USING btree (changed_at);
CREATE INDEX deletions_by_state ON public.deletions USING btree (state, moment);
CREATE INDEX flyway_schema_history_s_idx ON public.flyway_schema_history USING btree (success);
CREATE INDEX health_samples_by_step ON public.health_samples USING btree (thinned, sampled_at);
CREATE INDEX receipts_by_state ON public.receipts USING btree (state, expires_at);
CREATE UNIQUE INDEX runs_by_firing ON public.runs USING btree (firing);
CREATE INDEX runs_by_table ON public.runs USING btree (catalog, table_uuid, created_at);
CREATE INDEX runs_by_table_and_type ON public.runs USING btree (catalog, table_uuid, type, created_at);
CREATE INDEX runs_by_time ON public.runs USING btree (created_at);
CREATE INDEX runs_to_tally ON public.runs USING btree (id) WHERE ((ended_at IS NOT NULL) AND (COALESCE(tallied, '-'::text) <> COALESCE(result, ''::text)));
ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT receipts_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.run_files
    ADD CONSTRAINT run_files_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.run_logs
    ADD CONSTRAINT run_logs_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.staged
    ADD CONSTRAINT staged_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;
