-- work.risk_test_persons: view, version 1, compiled from models/risk/exports.py
-- The range of each test person's risks, with the outcome and without.
-- Reads: work.risk_tests
--   outcome [TEXT] The outcome's name.
--   model [TEXT] The stage (demographics, comorbidity, administrative, clinical or full), or logistic for the baseline.
--   person_key [INT] The person's number in this build, from 0 in the order of person_id. Not stable.
--   label [TINYINT] Whether the outcome follows.
--   lowest [REAL] The person's lowest risk.
--   highest [REAL] The person's highest risk.

SELECT outcome, model, person_key, label, MIN(risk) AS lowest, MAX(risk) AS highest
FROM work.risk_tests
WHERE weight > 0
GROUP BY 1, 2, 3, 4
