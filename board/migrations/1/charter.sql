CREATE TABLE charter (id INTEGER PRIMARY KEY CHECK (id = 1), data BLOB NOT NULL) STRICT;

CREATE TABLE notes (id INTEGER PRIMARY KEY, book INTEGER NOT NULL, data BLOB NOT NULL) STRICT;
CREATE INDEX notes_by_book ON notes (book);

CREATE TABLE metric_points (
    name TEXT NOT NULL,
    at INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (name, at)
) STRICT, WITHOUT ROWID;

-- One row for each verdict on work. The whole verdict is on its attempt.
CREATE TABLE reviews (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, data BLOB NOT NULL) STRICT;
CREATE INDEX reviews_by_kind ON reviews (kind);
