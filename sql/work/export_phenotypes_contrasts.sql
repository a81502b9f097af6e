-- work.export_phenotypes_contrasts: view, version 1, compiled from models/phenotypes/exports.py
-- The contrasts, with the cases of both arms.
-- Reads: phenotypes.contrasts, work.export_phenotypes_comparison
--   index_code [TEXT] The disease whose phenotypes are sought: a category, a range or the name of a code list.
--   measure [TEXT] prevalence (in the feature period), incidence (first ever in the target period), later_incidence (first ever from the start of the target period to the end of follow-up) or mortality (in the same time).
--   outcome [TEXT] An ICD block, or death.
--   title [TEXT] What the outcome means.
--   arm [TEXT] smaller or larger for the two phenotypes, by their persons; control for persons without the index code.
--   versus [TEXT] The arm that it is compared with.
--   ratio [DOUBLE] Mantel-Haenszel risk ratio for prevalence and incidence; otherwise the hazard ratio of a Cox model stratified by set. 0 or infinite, with no limits, where one arm has all the cases.
--   lower [DOUBLE] Lower 95% limit of the ratio.
--   upper [DOUBLE] Upper 95% limit of the ratio.
--   p_value [DOUBLE] Two-sided Mantel-Haenszel or log-rank test, stratified by set; exact (mid-p) where cases are few.
--   q_value [DOUBLE] Benjamini-Hochberg, over all the contrasts of the index code and measure. A contrast counts with the greater of its p-values against 1 and against the bias.
--   descriptive [BOOLEAN] True for prevalence: the phenotypes were made from these diagnoses, so it tests nothing.
--   bias [DOUBLE] The ratio that the arms' different contact with hospitals could give by itself. For diagnoses it is the median ratio of the common blocks; for deaths it follows from how many of each arm come back.
--   withheld [TEXT] Why there is no ratio, where the bias would decide it; otherwise null.
--   proportional_p [DOUBLE] Test of proportional hazards. Below 0.01, one ratio misdescribes the follow-up.
--   cases [BIGINT] Those of them who have the outcome.
--   holders [BIGINT] Cases in all arms.
--   versus_cases [BIGINT] Cases of the other arm.

SELECT
  contrasts.index_code,
  contrasts.measure,
  contrasts.outcome,
  contrasts.title,
  contrasts.arm,
  contrasts.versus,
  contrasts.ratio,
  contrasts.lower,
  contrasts.upper,
  contrasts.p_value,
  contrasts.q_value,
  contrasts.descriptive,
  contrasts.bias,
  contrasts.withheld,
  contrasts.proportional_p,
  export_phenotypes_comparison.cases,
  export_phenotypes_comparison.holders,
  export_phenotypes_comparison_2.cases AS versus_cases
FROM phenotypes.contrasts
INNER JOIN work.export_phenotypes_comparison
  ON contrasts.index_code = export_phenotypes_comparison.index_code
  AND contrasts.measure = export_phenotypes_comparison.measure
  AND contrasts.outcome = export_phenotypes_comparison.outcome
  AND contrasts.arm = export_phenotypes_comparison.arm
INNER JOIN work.export_phenotypes_comparison AS export_phenotypes_comparison_2
  ON contrasts.index_code = export_phenotypes_comparison_2.index_code
  AND contrasts.measure = export_phenotypes_comparison_2.measure
  AND contrasts.outcome = export_phenotypes_comparison_2.outcome
  AND contrasts.versus = export_phenotypes_comparison_2.arm
