-- Made when the first of them is needed, so a store of any version may lack them.

-- What a command found out about two runs.
CREATE TABLE IF NOT EXISTS evidence (
  before_run INTEGER NOT NULL,
  after_run INTEGER NOT NULL,
  kind INTEGER NOT NULL,
  whole INTEGER NOT NULL, -- of all their shaders
  zstd BLOB NOT NULL,
  PRIMARY KEY (before_run, after_run, kind)
);

-- On a pair of binaries. The key is a digest of both, and of the program that compared them.
CREATE TABLE IF NOT EXISTS verdict (id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE, packed BLOB NOT NULL);

-- Two compilers, by their identities, whose code one build of this program has compared.
CREATE TABLE IF NOT EXISTS execution (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  before_identity TEXT NOT NULL,
  after_identity TEXT NOT NULL,
  program TEXT NOT NULL,
  UNIQUE (before_identity, after_identity, program)
);

-- The verdict on what they made of a shader, which saves compiling it again.
CREATE TABLE IF NOT EXISTS executed (
  execution INTEGER NOT NULL,
  shader BLOB NOT NULL,
  verdict INTEGER NOT NULL,
  PRIMARY KEY (execution, shader)
) WITHOUT ROWID;
