-- Danish migrations: VNDS, or the three registers that replaced it. I is a move in, and U a move out.
SELECT _origin, pnr::VARCHAR AS person_id, haend_dato::VARCHAR AS date, indud_kode::VARCHAR AS direction FROM vnds
UNION ALL SELECT _origin, pnr::VARCHAR, haend_dato::VARCHAR, indud_kode::VARCHAR FROM vnds_hist
UNION ALL SELECT _origin, pnr::VARCHAR, haend_dato::VARCHAR, 'I' FROM vnds_ind
UNION ALL SELECT _origin, pnr::VARCHAR, haend_dato::VARCHAR, 'U' FROM vnds_ud
