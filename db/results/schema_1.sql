CREATE TABLE run_record (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL UNIQUE,
  finished INTEGER NOT NULL DEFAULT 0,
  passed_gate INTEGER,
  date INTEGER NOT NULL,
  identity TEXT NOT NULL,
  info TEXT NOT NULL,                    -- JSON: compiler, settings, corpus, tags and counts
  statistics TEXT NOT NULL DEFAULT '[]', -- JSON: an import's columns in their order
  shader_set TEXT NOT NULL DEFAULT ''    -- digest of the names of its shaders
);

CREATE TABLE archive (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);

-- Reasons, and the values of text statistics.
CREATE TABLE phrase (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);

-- What many shaders have in common.
CREATE TABLE shape (
  id INTEGER PRIMARY KEY,
  executable TEXT NOT NULL,
  subgroup_size INTEGER NOT NULL,
  statistics TEXT NOT NULL, -- JSON: [[name, type], ...]; type is unsigned, signed, real, boolean or text, from 0
  UNIQUE (executable, subgroup_size, statistics)
);

CREATE TABLE listing (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, zstd BLOB NOT NULL);

-- One outcome of one pipeline, stored once however many runs had it.
CREATE TABLE result (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  archive INTEGER NOT NULL,
  hash INTEGER NOT NULL,
  repeat INTEGER NOT NULL, -- counts repeats of one archive and hash in an imported file
  type INTEGER NOT NULL,
  status INTEGER NOT NULL,
  reason INTEGER NOT NULL, -- a phrase, or 0
  shaders TEXT NOT NULL,   -- JSON: [[shape, value, ...], ...]; an unsigned value is in two's complement
  input BLOB NOT NULL,     -- digest of the capture, or empty
  listings TEXT NOT NULL,  -- JSON: a listing for each shader, or empty
  detail TEXT NOT NULL
);
CREATE INDEX result_by_pipeline ON result (archive, hash, repeat);
CREATE INDEX result_failures ON result (id) WHERE status != 0;

-- A finished run's results are those from last - span to last in each of its rows, without last - N where bit N of
-- holes is set. A run thus costs few rows, even after a year of changes has scattered its results.
CREATE TABLE member (
  run INTEGER NOT NULL,
  last INTEGER NOT NULL,
  span INTEGER NOT NULL,
  holes INTEGER NOT NULL, -- never negative
  PRIMARY KEY (run, last)
) WITHOUT ROWID;

-- Durations differ in every run, so they are kept apart, packed in the order of the run's results.
CREATE TABLE timing (run INTEGER PRIMARY KEY, zstd BLOB NOT NULL);

-- An unfinished run's results and durations.
CREATE TABLE journal (run INTEGER NOT NULL, result INTEGER NOT NULL, timing BLOB NOT NULL, PRIMARY KEY (run, result))
  WITHOUT ROWID;

CREATE TABLE total (
  run INTEGER NOT NULL,
  position INTEGER NOT NULL,
  statistic TEXT NOT NULL,
  sum NUMERIC,
  shaders INTEGER NOT NULL,
  PRIMARY KEY (run, position)
) WITHOUT ROWID;
