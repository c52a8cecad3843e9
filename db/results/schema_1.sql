-- The views at the end are the public interface. The tables may change with the schema's version.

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

CREATE VIEW runs AS
SELECT name,
       finished,
       datetime(date, 'unixepoch') AS date,
       json_extract(info, '$.origin') AS origin,
       json_extract(info, '$.compiler.family') AS compiler,
       json_extract(info, '$.compiler.version') AS version,
       json_extract(info, '$.compiler.device') AS device,
       json_extract(info, '$.compiler.gpu') AS gpu,
       identity,
       json_extract(info, '$.compiler.facts') AS identity_facts,
       json_extract(info, '$.settings') AS settings,
       json_extract(info, '$.corpus') AS corpus,
       json_extract(info, '$.shard.index') || '/' || json_extract(info, '$.shard.count') AS shard,
       json_extract(info, '$.partial') AS partial,
       nullif(json_extract(info, '$.commit'), '') AS git_commit,
       nullif(json_extract(info, '$.branch'), '') AS branch,
       json_extract(info, '$.labels') AS labels,
       passed_gate,
       json_extract(info, '$.pipelines') AS pipelines,
       CASE WHEN finished THEN json_extract(info, '$.shaders') END AS shaders
FROM run_record;

CREATE VIEW run_result AS
SELECT run_record.name AS run, archive.name AS archive_name, printf('%016x', result.hash) AS pipeline, result.*
FROM run_record
CROSS JOIN member ON member.run = run_record.id
CROSS JOIN result ON result.id BETWEEN last - span AND last AND (holes >> (last - result.id)) & 1 = 0
CROSS JOIN archive ON archive.id = result.archive;

CREATE VIEW pipelines AS
SELECT run, archive_name AS archive, pipeline, repeat,
       CASE type WHEN 0 THEN 'graphics' WHEN 1 THEN 'compute' ELSE 'ray tracing' END AS type,
       CASE status WHEN 0 THEN 'compiled' WHEN 1 THEN 'unsupported' WHEN 2 THEN 'damaged' WHEN 3 THEN 'failed'
                   WHEN 4 THEN 'crashed' ELSE 'timed out' END AS outcome,
       (SELECT text FROM phrase WHERE phrase.id = reason) AS reason,
       nullif(detail, '') AS detail
FROM run_result;

CREATE VIEW shaders AS
SELECT run, archive_name AS archive, pipeline, repeat, shader.key AS shader, executable, subgroup_size
FROM run_result
CROSS JOIN json_each(shaders) AS shader
CROSS JOIN shape ON shape.id = json_extract(shader.value, '$[0]');

CREATE VIEW statistics AS
SELECT run, archive, pipeline, repeat, shader, executable, statistic,
       CASE WHEN type = 4 THEN (SELECT text FROM phrase WHERE phrase.id = cell)
            WHEN type = 0 AND cell < 0 THEN printf('0x%016x', cell)
            WHEN type = 2 THEN CAST(cell AS REAL)
            ELSE cell END AS value
FROM (SELECT run, archive_name AS archive, pipeline, repeat, shader.key AS shader, executable,
             json_extract(field.value, '$[0]') AS statistic,
             json_extract(field.value, '$[1]') AS type,
             json_extract(shader.value, '$[' || (field.key + 1) || ']') AS cell
      FROM run_result
      CROSS JOIN json_each(shaders) AS shader
      CROSS JOIN shape ON shape.id = json_extract(shader.value, '$[0]')
      CROSS JOIN json_each(shape.statistics) AS field);

CREATE VIEW totals AS
SELECT run_record.name AS run, statistic, sum AS total, shaders
FROM run_record JOIN total ON total.run = run_record.id;
