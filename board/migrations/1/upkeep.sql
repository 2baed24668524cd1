-- Chunks with no blob, and when a collection first saw them so.
CREATE TABLE unfinished_blobs (hash TEXT PRIMARY KEY, seen_at INTEGER NOT NULL) STRICT, WITHOUT ROWID;
