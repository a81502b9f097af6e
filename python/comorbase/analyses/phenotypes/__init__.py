"""Disease phenotypes and the generalised disease network (Strauss et al. 2021)."""

from comorbase.analyses import Analysis

ANALYSIS = Analysis(
    "phenotypes",
    "the phenotypes",
    pages={"network": "Disease network", "phenotypes": "Phenotypes"},
    sizes={"features in cluster": "SELECT 'phenotype ' || cluster, count(*) FROM phenotypes.clusters GROUP BY ALL"},
)
