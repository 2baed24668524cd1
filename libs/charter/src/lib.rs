//! Reads `CHARTER.md`.
