-- The public interface. The tables may change with the schema's version, and these are then made anew.

DROP VIEW IF EXISTS runs;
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
FROM run_record
WHERE finished OR name NOT IN (SELECT name FROM run_record WHERE finished);

DROP VIEW IF EXISTS run_result;
CREATE VIEW run_result AS
SELECT run_record.name AS run, archive.name AS archive_name, printf('%016x', result.hash) AS pipeline, result.*
FROM run_record
CROSS JOIN member ON member.run = run_record.id
CROSS JOIN result ON result.id BETWEEN last - span AND last AND (holes >> (last - result.id)) & 1 = 0
CROSS JOIN archive ON archive.id = result.archive;

DROP VIEW IF EXISTS pipelines;
CREATE VIEW pipelines AS
SELECT run, archive_name AS archive, pipeline, repeat,
       CASE type WHEN 0 THEN 'graphics' WHEN 1 THEN 'compute' ELSE 'ray tracing' END AS type,
       CASE status WHEN 0 THEN 'compiled' WHEN 1 THEN 'unsupported' WHEN 2 THEN 'damaged' WHEN 3 THEN 'failed'
                   WHEN 4 THEN 'crashed' ELSE 'timed out' END AS outcome,
       (SELECT text FROM phrase WHERE phrase.id = reason) AS reason,
       nullif(detail, '') AS detail
FROM run_result;

DROP VIEW IF EXISTS shaders;
CREATE VIEW shaders AS
SELECT run, archive_name AS archive, pipeline, repeat, shader.key AS shader, executable, subgroup_size
FROM run_result
CROSS JOIN json_each(shaders) AS shader
CROSS JOIN shape ON shape.id = json_extract(shader.value, '$[0]');

DROP VIEW IF EXISTS statistics;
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

DROP VIEW IF EXISTS totals;
CREATE VIEW totals AS
SELECT run_record.name AS run, statistic, sum AS total, shaders
FROM run_record JOIN total ON total.run = run_record.id;
