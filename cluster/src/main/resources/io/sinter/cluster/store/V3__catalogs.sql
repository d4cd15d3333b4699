-- The catalogs that were added through the API.
CREATE TABLE catalogs (
  name TEXT PRIMARY KEY,
  -- Its URI and policy, and its properties encrypted with a key that the store never holds.
  registration TEXT NOT NULL
);
