-- What has come from another tool's board, so that nothing comes twice.
CREATE TABLE imported_cards (
    tool TEXT NOT NULL,
    foreign_id TEXT NOT NULL,
    card_id INTEGER NOT NULL REFERENCES cards,
    PRIMARY KEY (tool, foreign_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE imported_comments (
    card_id INTEGER NOT NULL REFERENCES cards,
    foreign_id TEXT NOT NULL,
    PRIMARY KEY (card_id, foreign_id)
) STRICT, WITHOUT ROWID;
