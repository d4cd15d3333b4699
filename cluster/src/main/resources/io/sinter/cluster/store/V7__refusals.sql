-- The files that a release of Sinter will not rewrite. A location can be too long for an index, and
-- can hold a NUL, so the key has its SHA-256 and the location itself is in the refusal's JSON.
CREATE TABLE refusals (
  catalog TEXT NOT NULL,
  table_uuid TEXT NOT NULL,
  refused_by TEXT NOT NULL,
  location_digest TEXT NOT NULL,
  consulted_at BIGINT NOT NULL,
  refusal TEXT NOT NULL,
  PRIMARY KEY (catalog, table_uuid, refused_by, location_digest)
);
