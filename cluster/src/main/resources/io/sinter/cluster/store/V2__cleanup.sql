-- The ledger: every file that cleanup has decided to delete, and what became of it.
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
CREATE INDEX deletions_by_state ON deletions (state, moment);

-- Expiries that were about to be committed, and whose files are not yet in the ledger.
CREATE TABLE expiries (
  catalog TEXT NOT NULL,
  table_uuid TEXT NOT NULL,
  intent TEXT NOT NULL,
  PRIMARY KEY (catalog, table_uuid)
);

CREATE TABLE pauses (
  -- What it covers, so that the same pause is not set twice.
  scope TEXT PRIMARY KEY,
  pause TEXT NOT NULL
);
