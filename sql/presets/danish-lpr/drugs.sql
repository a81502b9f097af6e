-- Prescriptions filled at Danish pharmacies (LMDB).
SELECT _origin, pnr AS person_id, eksd AS date, atc
FROM lmdb
