-- work.registers: table, version 3, compiled from models/shared/extent.py
-- Whether each register begins later or ends sooner than another, within the years of a shared calendar's coverage. Stray records do not count. Deaths never begin late, since many files hold only those who were alive on some day.
-- Reads: store.coverage, store.source, work.register_months
--   register [TEXT] stays, diagnoses, procedures, labs, drugs or deaths.
--   begins [DATE] First day of its first month, if another register was running before; otherwise null.
--   ends [DATE] Day of its last record, if another register runs on; otherwise null.

WITH covered AS (
  SELECT MIN(observed_from) AS since, MAX(observed_to) AS until
  FROM store.coverage
),
months AS (
  SELECT
    register_months.register,
    register_months.month,
    register_months.records,
    register_months.last_day,
    AVG(register_months.records) OVER (
      PARTITION BY register_months.register
      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
    ) AS usual
  FROM work.register_months
  CROSS JOIN store.source
  WHERE register_months.month IS NOT NULL AND source.calendar = 'shared'
),
busy_months AS (
  SELECT DISTINCT months.month
  FROM months
  CROSS JOIN covered
  WHERE
    months.records >= months.usual * 0.5
    AND months.records >= 10
    AND months.last_day >= covered.since
    AND months.month <= covered.until
),
months_by_register AS (
  SELECT
    register,
    MIN(month) FILTER(WHERE records >= usual * 0.1) AS first,
    MAX(last_day) FILTER(WHERE records >= usual * 0.1) AS last,
    MAX(usual) AS usual,
    COUNT(*) FILTER(WHERE records >= usual * 0.1) AS running
  FROM months
  GROUP BY 1
),
spans AS (
  SELECT
    months.register,
    months_by_register.first,
    months_by_register.last,
    months_by_register.usual,
    months_by_register.running,
    COALESCE(SUM(months.records) FILTER(WHERE
      months.month < months_by_register.first), 0) / SUM(months.records) AS early,
    COALESCE(SUM(months.records) FILTER(WHERE
      months.month > months_by_register.last), 0) / SUM(months.records) AS late
  FROM months
  INNER JOIN months_by_register ON months.register = months_by_register.register
  GROUP BY 1, 2, 3, 4, 5
),
register_months_distinct AS (
  SELECT DISTINCT register
  FROM work.register_months
),
spans_by_late AS (
  SELECT
    spans.register,
    spans.first,
    spans.last,
    spans.usual,
    spans.running,
    spans.early,
    spans.late,
    COUNT(*) FILTER(WHERE busy_months.month < spans.first) AS before,
    COUNT(*) FILTER(WHERE busy_months.month > spans.last) AS after
  FROM spans
  CROSS JOIN busy_months
  GROUP BY 1, 2, 3, 4, 5, 6, 7
),
spans_with_ends AS (
  SELECT
    register,
    CASE
      WHEN before >= GREATEST(CAST(ROUND(DATE_DIFF('DAY', first, last) / (
        running * 30.4
      ), 0) AS BIGINT), 1) * 2
      AND before * usual >= 30
      AND early < 0.01
      AND register <> 'deaths' THEN first
    END AS begins,
    CASE
      WHEN after >= GREATEST(CAST(ROUND(DATE_DIFF('DAY', first, last) / (
        running * 30.4
      ), 0) AS BIGINT), 1) * 2
      AND after * usual >= 30
      AND late < 0.01 THEN last
    END AS ends
  FROM spans_by_late
)
SELECT register_months_distinct.register, spans_with_ends.begins, spans_with_ends.ends
FROM register_months_distinct
LEFT OUTER JOIN spans_with_ends ON register_months_distinct.register = spans_with_ends.register
