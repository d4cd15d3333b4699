-- Plain SQL that SQLite and PostgreSQL both take. Times are milliseconds since the epoch.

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
);
CREATE INDEX runs_by_table ON runs (catalog, table_uuid, created_at);
CREATE INDEX runs_by_time ON runs (created_at);

CREATE TABLE run_logs (
  run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  line INTEGER NOT NULL,
  logged_at BIGINT NOT NULL,
  message TEXT NOT NULL,
  PRIMARY KEY (run_id, line)
);

-- Files that a run has announced, and that are not yet the table's.
CREATE TABLE run_files (
  run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  location TEXT NOT NULL,
  PRIMARY KEY (run_id, location)
);

CREATE TABLE staged (
  run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
  id TEXT NOT NULL,
  staged_at BIGINT NOT NULL,
  work TEXT NOT NULL,
  PRIMARY KEY (run_id, id)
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
CREATE INDEX receipts_by_state ON receipts (state, expires_at);

CREATE TABLE counters (
  catalog TEXT NOT NULL,
  table_uuid TEXT NOT NULL,
  name TEXT NOT NULL,
  total BIGINT NOT NULL,
  PRIMARY KEY (catalog, table_uuid, name)
);
