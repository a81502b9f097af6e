-- Danish deaths, from DOD and from the three registers of causes of death, which follow each other.
SELECT _origin, pnr::VARCHAR AS person_id, doddato::VARCHAR AS death_date FROM dod
UNION ALL SELECT _origin, pnr::VARCHAR, d_dodsdto::VARCHAR FROM dodsaars
UNION ALL SELECT _origin, pnr::VARCHAR, d_dodsdato::VARCHAR FROM dodsaasg
UNION ALL SELECT _origin, pnr::VARCHAR, doedsdato::VARCHAR FROM dodsaarsager
