-- Danish persons: sex and birth from the last snapshot of the population register (BEF) that has them.
SELECT
  pnr::VARCHAR AS person_id,
  CASE
    WHEN arg_max(upper(koen::VARCHAR), _origin) IN ('1', '1.0', 'M') THEN 'M'
    WHEN arg_max(upper(koen::VARCHAR), _origin) IN ('2', '2.0', 'K') THEN 'F'
  END AS sex,
  arg_max(coalesce(foed_dag::VARCHAR, foed_dato::VARCHAR), _origin) AS birth_date
FROM bef
GROUP BY ALL
