-- meta.notes: table, version 1, compiled from models/shared/meta.py
-- What the steps had to say: output that was left out and why, and settings that were adjusted.
--   step [VARCHAR] The step's name.
--   subject [VARCHAR] What the note is about.
--   message [VARCHAR] The note.

-- A Python step fills this table.
