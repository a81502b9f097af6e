-- MIMIC-IV lab results. A test is named with its fluid, so that glucose in blood and in urine stay apart.
-- valuenum holds the number where value is masked (___), and value holds the sign of a limit (>90). Most results beyond
-- a limit have neither, and start their comments: "<0.01.", "LESS THAN 10.".
WITH results AS (
    SELECT
        subject_id, itemid, charttime, valueuom, _origin,
        CASE
            WHEN regexp_full_match(value, '[<>]=? *[0-9]*\.?[0-9]+') THEN value
            WHEN valuenum IS NOT NULL THEN CAST(valuenum AS VARCHAR)
            ELSE nullif(regexp_extract(
                replace(replace(upper(comments), 'LESS THAN ', '<'), 'GREATER THAN ', '>'),
                '^([<>]=? *[0-9]*\.?[0-9]+)( [A-Z/]+)?[ *]*(\.?$|\. )',
                1
            ), '')
        END AS result
    FROM labevents
)

SELECT
    results.subject_id AS person_id,
    results.charttime AS date,
    coalesce(d_labitems.label, 'Item ' || results.itemid) || coalesce(' (' || d_labitems.fluid || ')', '') AS test,
    results.result AS value,
    results.valueuom AS unit,
    CASE WHEN results.result IS NULL THEN 'the result is not numeric' END AS dropped,
    results._origin
FROM results
LEFT JOIN d_labitems USING (itemid)
