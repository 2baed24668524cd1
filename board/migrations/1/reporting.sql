-- The events that reports look up by time.
CREATE TABLE milestones (
    what TEXT NOT NULL,
    at INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    card_id INTEGER NOT NULL,
    summary TEXT NOT NULL,
    PRIMARY KEY (what, at, seq)
) STRICT, WITHOUT ROWID;

-- Each row has the total of its counter up to that time.
CREATE TABLE counters (
    name TEXT NOT NULL,
    at INTEGER NOT NULL,
    total INTEGER NOT NULL,
    PRIMARY KEY (name, at)
) STRICT, WITHOUT ROWID;

CREATE INDEX cards_listed ON cards (status, id) WHERE NOT is_job;

-- How many cards each column holds, so that nobody has to count them.
CREATE TABLE column_sizes (status INTEGER PRIMARY KEY, size INTEGER NOT NULL) STRICT;
INSERT INTO column_sizes VALUES (1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (7, 0), (8, 0);

CREATE TRIGGER card_added AFTER INSERT ON cards WHEN NOT new.is_job BEGIN
    UPDATE column_sizes SET size = size + 1 WHERE status = new.status;
END;

CREATE TRIGGER card_moved AFTER UPDATE OF status ON cards
WHEN NOT new.is_job AND new.status != old.status BEGIN
    UPDATE column_sizes SET size = size - 1 WHERE status = old.status;
    UPDATE column_sizes SET size = size + 1 WHERE status = new.status;
END;

CREATE TRIGGER card_removed AFTER DELETE ON cards WHEN NOT old.is_job BEGIN
    UPDATE column_sizes SET size = size - 1 WHERE status = old.status;
END;
