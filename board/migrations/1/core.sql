-- A `data` column holds a protobuf message. The columns beside it repeat what queries need.

CREATE TABLE cards (
    id INTEGER PRIMARY KEY,
    status INTEGER NOT NULL,
    is_job INTEGER NOT NULL,
    in_run INTEGER NOT NULL,
    run_id TEXT NOT NULL,
    branch TEXT NOT NULL,
    kind TEXT NOT NULL,
    priority INTEGER NOT NULL,
    -- In `todo`, when the card's time comes. Elsewhere, when it may next be claimed.
    due_at INTEGER NOT NULL,
    -- It has reached `done`, though it may be archived since, or was imported as finished.
    finished INTEGER NOT NULL,
    proved INTEGER NOT NULL,
    -- Accepted, and not yet reported as landed.
    landing INTEGER NOT NULL,
    data BLOB NOT NULL
) STRICT;
CREATE INDEX cards_queue ON cards (status, landing DESC, in_run DESC, priority DESC, id);
CREATE INDEX cards_by_run ON cards (run_id, id) WHERE in_run;
CREATE INDEX cards_proved ON cards (kind) WHERE proved;

CREATE TABLE links (
    child INTEGER NOT NULL REFERENCES cards,
    parent INTEGER NOT NULL REFERENCES cards,
    PRIMARY KEY (child, parent)
) STRICT, WITHOUT ROWID;
CREATE INDEX links_by_parent ON links (parent);

CREATE TABLE comments (
    id INTEGER PRIMARY KEY,
    card_id INTEGER NOT NULL REFERENCES cards,
    data BLOB NOT NULL
) STRICT;
CREATE INDEX comments_by_card ON comments (card_id);

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    card_id INTEGER NOT NULL REFERENCES cards,
    data BLOB NOT NULL
) STRICT;
CREATE INDEX attempts_by_card ON attempts (card_id);

-- AUTOINCREMENT never reuses a number, which makes it a fencing token.
CREATE TABLE claims (
    token INTEGER PRIMARY KEY AUTOINCREMENT,
    card_id INTEGER NOT NULL UNIQUE REFERENCES cards,
    attempt_id INTEGER NOT NULL REFERENCES attempts,
    role TEXT NOT NULL,
    slot TEXT NOT NULL,
    -- Restarts since the last step.
    restarts INTEGER NOT NULL DEFAULT 0,
    -- The worst case booked for the call in flight, and the day it was booked on.
    reserved BLOB,
    reserved_day INTEGER NOT NULL DEFAULT 0,
    question BLOB,
    UNIQUE (role, slot)
) STRICT;

CREATE TABLE entries (
    attempt_id INTEGER NOT NULL REFERENCES attempts,
    position INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (attempt_id, position)
) STRICT;

CREATE TABLE fetched (url TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TABLE runs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    reported INTEGER NOT NULL,
    data BLOB NOT NULL
) STRICT;
CREATE INDEX runs_unreported ON runs (number) WHERE NOT reported;

-- What cards outside runs spent, by UTC day since the epoch.
CREATE TABLE days (day INTEGER PRIMARY KEY, data BLOB NOT NULL) STRICT;

CREATE TABLE blobs (
    hash TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    stored_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- A blob exists once its last chunk has arrived and its hash is right.
CREATE TABLE chunks (
    hash TEXT NOT NULL,
    offset INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (hash, offset)
) STRICT;

CREATE TABLE events (seq INTEGER PRIMARY KEY, data BLOB NOT NULL) STRICT;

-- The answers to recent writes, by idempotency key.
CREATE TABLE answers (
    key TEXT NOT NULL UNIQUE,
    at INTEGER NOT NULL,
    data BLOB NOT NULL
) STRICT;
