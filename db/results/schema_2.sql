-- A name may have two runs: the finished one, and one that takes its place once it is finished too.
CREATE TABLE run_record_1 AS SELECT * FROM run_record;
DROP TABLE run_record;
CREATE TABLE run_record (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  finished INTEGER NOT NULL DEFAULT 0,
  passed_gate INTEGER,
  date INTEGER NOT NULL,
  identity TEXT NOT NULL,
  info TEXT NOT NULL,                    -- JSON: compiler, settings, corpus, tags and counts
  statistics TEXT NOT NULL DEFAULT '[]', -- JSON: an import's columns in their order
  shader_set TEXT NOT NULL DEFAULT '',   -- digest of the names of its shaders
  accepted TEXT,                         -- why the gate let it pass whatever it found
  UNIQUE (name, finished)
);
INSERT INTO run_record SELECT *, NULL FROM run_record_1;
DROP TABLE run_record_1;

ALTER TABLE timing ADD COLUMN rounded INTEGER NOT NULL DEFAULT 0; -- see timing.h

-- Each shader has listings by name: [1,2] becomes [{"asm":1},{"asm":2}].
UPDATE result SET listings = '[{"asm":' || replace(trim(listings, '[]'), ',', '},{"asm":') || '}]' WHERE listings != '';
