-- A store as release 07a9e26 wrote it.
PRAGMA application_id = 1179866177; PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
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
INSERT INTO run_record VALUES(1,'monday',1,1,1767571200,'d553cf1bd132d9fdb8a90e528c7b3028','{"branch":"main","commit":"aaaa","compiler":{"device":"gfx1030","facts":{"library ld-linux-x86-64.so.2":"cc9bc7909d35fbba76f10c4d","library libboost_program_options.so.1.74.0":"b2e719fb26c2e77b9173201b","library libc.so.6":"0afe960b8d06ac3bd68da5bd","library libdeflate.so.0":"cfa02e2ceca884c74832ab09","library libfmt.so.9":"409fd5f27e590e77a0fa9513","library libgcc_s.so.1":"eb8fee124a09ea71d4446ff0","library libjemalloc.so.2":"e5e4d173ad3a7c3b1fbe0fed","library libm.so.6":"5b44449502edef87a27f7ef7","library libsimdjson.so.14":"989222e4f5574c96123a1c6c","library libsqlite3.so.0":"265641e16649f2fce4c76200","library libstdc++.so.6":"53d454bd5353ef3e7bda7cda","library libtomlplusplus.so.3":"e6154218a406e6ebf9b9b944","library libxxhash.so.0":"2efe430f69e8c3d4b5ec11aa","library libzstd.so.1":"fe72a3c059bf8932a1494010","library program":"b0568119504bb0c1ebebea2e","load order":"a0053abfe5717db43548fa82","variable MALLOC_CONF":"tcache_max:262144,tcache_nslots_small_min:512,tcache_nslots_small_max:2048,tcache_gc_incr_bytes:16777216,dirty_decay_ms:60000,oversize_threshold:0,lg_extent_max_active_fit:64,thp:always"},"family":"builtin","gpu":"navi21","version":"fossilstat 0.1.0"},"corpus":["/captures/game.foz"],"corpus_digest":"4e57bd6b1a48ee9cd9061bc3362a311f","cpu_seconds":0.0031879070000000002,"labels":["nightly"],"origin":"replay","outcomes":[1,0,0,0,0,0],"partial":false,"pipelines":1,"problems":[],"settings":{"compiler":"builtin","disabled_passes":[],"environment":{},"gpu":"","icd":"","preloads":[],"worker":""},"shaders":1,"shard":{"count":1,"index":1}}','[]','fdbef2420ce94f216c182a3d9273620d');
INSERT INTO run_record VALUES(2,'tuesday',1,0,1767657600,'4b149d532bacfee50dd951648288c818','{"branch":"main","commit":"bbbb","compiler":{"device":"gfx1030","facts":{"library ld-linux-x86-64.so.2":"cc9bc7909d35fbba76f10c4d","library libboost_program_options.so.1.74.0":"b2e719fb26c2e77b9173201b","library libc.so.6":"0afe960b8d06ac3bd68da5bd","library libdeflate.so.0":"cfa02e2ceca884c74832ab09","library libfmt.so.9":"409fd5f27e590e77a0fa9513","library libgcc_s.so.1":"eb8fee124a09ea71d4446ff0","library libjemalloc.so.2":"e5e4d173ad3a7c3b1fbe0fed","library libm.so.6":"5b44449502edef87a27f7ef7","library libsimdjson.so.14":"989222e4f5574c96123a1c6c","library libsqlite3.so.0":"265641e16649f2fce4c76200","library libstdc++.so.6":"53d454bd5353ef3e7bda7cda","library libtomlplusplus.so.3":"e6154218a406e6ebf9b9b944","library libxxhash.so.0":"2efe430f69e8c3d4b5ec11aa","library libzstd.so.1":"fe72a3c059bf8932a1494010","library program":"b0568119504bb0c1ebebea2e","load order":"a0053abfe5717db43548fa82","option --disable":"constant-exec,fuse-if-cmp","variable MALLOC_CONF":"tcache_max:262144,tcache_nslots_small_min:512,tcache_nslots_small_max:2048,tcache_gc_incr_bytes:16777216,dirty_decay_ms:60000,oversize_threshold:0,lg_extent_max_active_fit:64,thp:always"},"family":"builtin","gpu":"navi21","version":"fossilstat 0.1.0"},"corpus":["/captures/game.foz"],"corpus_digest":"4e57bd6b1a48ee9cd9061bc3362a311f","cpu_seconds":0.000809625,"labels":[],"origin":"replay","outcomes":[1,0,0,0,0,0],"partial":false,"pipelines":1,"problems":[],"settings":{"compiler":"builtin","disabled_passes":["constant-exec","fuse-if-cmp"],"environment":{},"gpu":"","icd":"","preloads":[],"worker":""},"shaders":1,"shard":{"count":1,"index":1}}','[]','fdbef2420ce94f216c182a3d9273620d');
INSERT INTO run_record VALUES(3,'imported',1,NULL,1767744000,'','{"branch":"","commit":"","compiler":{"device":"","facts":{},"family":"","gpu":"navi21","version":""},"corpus":[],"corpus_digest":"","cpu_seconds":0.001234567,"labels":[],"origin":"csv","outcomes":[1,0,0,0,0,0],"partial":false,"pipelines":1,"problems":[],"settings":{"compiler":"","disabled_passes":[],"environment":{},"gpu":"","icd":"","preloads":[],"worker":""},"shaders":1,"shard":{"count":1,"index":1}}','["Instructions"]','5585fb9a042bfc67f15e8087468cbdfa');
INSERT INTO run_record VALUES(4,'cut',0,NULL,1767830400,'b91af4011cacb8918c3b1d42cd98491e','{"branch":"","commit":"","compiler":{"device":"gfx1030","facts":{"library ld-linux-x86-64.so.2":"cc9bc7909d35fbba76f10c4d","library libboost_program_options.so.1.74.0":"b2e719fb26c2e77b9173201b","library libc.so.6":"0afe960b8d06ac3bd68da5bd","library libdeflate.so.0":"cfa02e2ceca884c74832ab09","library libfmt.so.9":"409fd5f27e590e77a0fa9513","library libgcc_s.so.1":"eb8fee124a09ea71d4446ff0","library libjemalloc.so.2":"e5e4d173ad3a7c3b1fbe0fed","library libm.so.6":"5b44449502edef87a27f7ef7","library libsimdjson.so.14":"989222e4f5574c96123a1c6c","library libsqlite3.so.0":"265641e16649f2fce4c76200","library libstdc++.so.6":"53d454bd5353ef3e7bda7cda","library libtomlplusplus.so.3":"e6154218a406e6ebf9b9b944","library libxxhash.so.0":"2efe430f69e8c3d4b5ec11aa","library libzstd.so.1":"fe72a3c059bf8932a1494010","library program":"b0568119504bb0c1ebebea2e","load order":"a0053abfe5717db43548fa82","option --disable":"constant-exec","variable MALLOC_CONF":"tcache_max:262144,tcache_nslots_small_min:512,tcache_nslots_small_max:2048,tcache_gc_incr_bytes:16777216,dirty_decay_ms:60000,oversize_threshold:0,lg_extent_max_active_fit:64,thp:always"},"family":"builtin","gpu":"navi21","version":"fossilstat 0.1.0"},"corpus":["/captures/game.foz"],"corpus_digest":"4e57bd6b1a48ee9cd9061bc3362a311f","cpu_seconds":0.0007363290000000001,"labels":[],"origin":"replay","outcomes":[1,0,0,0,0,0],"partial":false,"pipelines":1,"problems":[],"settings":{"compiler":"builtin","disabled_passes":["constant-exec"],"environment":{},"gpu":"","icd":"","preloads":[],"worker":""},"shaders":1,"shard":{"count":1,"index":1}}','[]','');
CREATE TABLE archive (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
INSERT INTO archive VALUES(1,'game.foz');
CREATE TABLE phrase (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
CREATE TABLE shape (
  id INTEGER PRIMARY KEY,
  executable TEXT NOT NULL,
  subgroup_size INTEGER NOT NULL,
  statistics TEXT NOT NULL, -- JSON: [[name, type], ...]; type is unsigned, signed, real, boolean or text, from 0
  UNIQUE (executable, subgroup_size, statistics)
);
INSERT INTO shape VALUES(1,'compute',64,'[["SGPRs",0],["VGPRs",0],["Spilled SGPRs",0],["Spilled VGPRs",0],["Code size",0],["LDS size",0],["Scratch size",0],["Subgroups per SIMD",0],["Combined inputs",0],["Combined outputs",0],["Hash",0],["Instructions",0],["Copies",0],["Branches",0],["Latency",0],["Inverse Throughput",0],["VMEM Clause",0],["SMEM Clause",0],["Pre-Sched SGPRs",0],["Pre-Sched VGPRs",0],["VALU",0],["SALU",0],["VMEM",0],["SMEM",0]]');
INSERT INTO shape VALUES(2,'compute',64,'[["Instructions",0]]');
CREATE TABLE listing (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, zstd BLOB NOT NULL);
INSERT INTO listing VALUES(1,X'c48446e03b6dbeb809856b363c42f0ef',X'28b52ffd603300fd0500524b241d60b5758091af76c8285443afb55f8e084233df8a915ac0c618042210072721201c6c76738ac458cb383d35c8ce1989312d68bd34171a34e4d1d22b5a0acfc70b2269fc0f1b41a22e4aafb2114439cc095880095b72203c9db04d8391784f816ae08a0856b1035781c5c99870ec8cf8d8cdd957a414edab5acd6a1dfc2d5fc11fbf39bb3bb0aca2e5aa96810f1f13761310000d5ba0694319562c47d81b42805a25d2c4821ab4c6b20b513022f826510c8be01c8261a4229f5de50c');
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
INSERT INTO result VALUES(1,1,-1300206102621897864,0,1,0,0,'[[1,128,8,0,0,56,0,0,32,0,0,224991430,11,1,1,688,43,2,1,4,2,3,1,2,1]]',X'5293187f965f8322a3880f38cd3fdcdc','[1]','');
INSERT INTO result VALUES(2,1,-1300206102621897864,0,1,0,0,'[[1,128,8,0,0,60,0,0,32,0,0,1167682126,12,1,1,693,43,2,1,6,2,3,2,2,1]]',X'5293187f965f8322a3880f38cd3fdcdc','','');
INSERT INTO result VALUES(3,1,171,0,1,0,0,'[[2,17]]',X'','','');
INSERT INTO result VALUES(4,1,-1300206102621897864,0,1,0,0,'[[1,128,8,0,0,56,0,0,32,0,0,224991430,11,1,1,688,43,2,1,6,2,3,1,2,1]]',X'5293187f965f8322a3880f38cd3fdcdc','','');
CREATE TABLE member (
  run INTEGER NOT NULL,
  last INTEGER NOT NULL,
  span INTEGER NOT NULL,
  holes INTEGER NOT NULL, -- never negative
  PRIMARY KEY (run, last)
) WITHOUT ROWID;
INSERT INTO member VALUES(1,1,0,0);
INSERT INTO member VALUES(2,2,0,0);
INSERT INTO member VALUES(3,3,0,0);
CREATE TABLE timing (run INTEGER PRIMARY KEY, zstd BLOB NOT NULL);
INSERT INTO timing VALUES(1,X'28b52ffd200c6100000bc3c9c20188b003cbf9c101');
INSERT INTO timing VALUES(2,X'28b52ffd200a5100000999b5318fe20196d730');
INSERT INTO timing VALUES(3,X'28b52ffd20094900000887ad4bd60586a43c');
CREATE TABLE journal (run INTEGER NOT NULL, result INTEGER NOT NULL, timing BLOB NOT NULL, PRIMARY KEY (run, result))
  WITHOUT ROWID;
INSERT INTO journal VALUES(4,4,X'010000');
CREATE TABLE total (
  run INTEGER NOT NULL,
  position INTEGER NOT NULL,
  statistic TEXT NOT NULL,
  sum NUMERIC,
  shaders INTEGER NOT NULL,
  PRIMARY KEY (run, position)
) WITHOUT ROWID;
INSERT INTO total VALUES(1,0,'SGPRs',128,1);
INSERT INTO total VALUES(1,1,'VGPRs',8,1);
INSERT INTO total VALUES(1,2,'Spilled SGPRs',0,1);
INSERT INTO total VALUES(1,3,'Spilled VGPRs',0,1);
INSERT INTO total VALUES(1,4,'Code size',56,1);
INSERT INTO total VALUES(1,5,'LDS size',0,1);
INSERT INTO total VALUES(1,6,'Scratch size',0,1);
INSERT INTO total VALUES(1,7,'Subgroups per SIMD',32,1);
INSERT INTO total VALUES(1,8,'Combined inputs',0,1);
INSERT INTO total VALUES(1,9,'Combined outputs',0,1);
INSERT INTO total VALUES(1,10,'Hash',224991430,1);
INSERT INTO total VALUES(1,11,'Instructions',11,1);
INSERT INTO total VALUES(1,12,'Copies',1,1);
INSERT INTO total VALUES(1,13,'Branches',1,1);
INSERT INTO total VALUES(1,14,'Latency',688,1);
INSERT INTO total VALUES(1,15,'Inverse Throughput',43,1);
INSERT INTO total VALUES(1,16,'VMEM Clause',2,1);
INSERT INTO total VALUES(1,17,'SMEM Clause',1,1);
INSERT INTO total VALUES(1,18,'Pre-Sched SGPRs',4,1);
INSERT INTO total VALUES(1,19,'Pre-Sched VGPRs',2,1);
INSERT INTO total VALUES(1,20,'VALU',3,1);
INSERT INTO total VALUES(1,21,'SALU',1,1);
INSERT INTO total VALUES(1,22,'VMEM',2,1);
INSERT INTO total VALUES(1,23,'SMEM',1,1);
INSERT INTO total VALUES(2,0,'SGPRs',128,1);
INSERT INTO total VALUES(2,1,'VGPRs',8,1);
INSERT INTO total VALUES(2,2,'Spilled SGPRs',0,1);
INSERT INTO total VALUES(2,3,'Spilled VGPRs',0,1);
INSERT INTO total VALUES(2,4,'Code size',60,1);
INSERT INTO total VALUES(2,5,'LDS size',0,1);
INSERT INTO total VALUES(2,6,'Scratch size',0,1);
INSERT INTO total VALUES(2,7,'Subgroups per SIMD',32,1);
INSERT INTO total VALUES(2,8,'Combined inputs',0,1);
INSERT INTO total VALUES(2,9,'Combined outputs',0,1);
INSERT INTO total VALUES(2,10,'Hash',1167682126,1);
INSERT INTO total VALUES(2,11,'Instructions',12,1);
INSERT INTO total VALUES(2,12,'Copies',1,1);
INSERT INTO total VALUES(2,13,'Branches',1,1);
INSERT INTO total VALUES(2,14,'Latency',693,1);
INSERT INTO total VALUES(2,15,'Inverse Throughput',43,1);
INSERT INTO total VALUES(2,16,'VMEM Clause',2,1);
INSERT INTO total VALUES(2,17,'SMEM Clause',1,1);
INSERT INTO total VALUES(2,18,'Pre-Sched SGPRs',6,1);
INSERT INTO total VALUES(2,19,'Pre-Sched VGPRs',2,1);
INSERT INTO total VALUES(2,20,'VALU',3,1);
INSERT INTO total VALUES(2,21,'SALU',2,1);
INSERT INTO total VALUES(2,22,'VMEM',2,1);
INSERT INTO total VALUES(2,23,'SMEM',1,1);
INSERT INTO total VALUES(3,0,'Instructions',17,1);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('run_record',4);
INSERT INTO sqlite_sequence VALUES('result',4);
CREATE INDEX result_by_pipeline ON result (archive, hash, repeat);
CREATE INDEX result_failures ON result (id) WHERE status != 0;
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
COMMIT;
