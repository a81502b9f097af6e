"""What the demo writes for [effects]."""

DEMO = """
# Is one painkiller safer than another? Those at higher risk tend to get celecoxib, which hides its advantage.
[cohorts.celecoxib]
entry = { drug = "M01AH01", occurrence = "first" }
covariates.hypertension = { diagnosis = "I10" }
outcomes.adverse_effect = ["Y45.3"]
outcomes.death = true

[cohorts.diclofenac]
entry = { drug = "M01AB05", occurrence = "first" }

[effects.painkillers]
exposed = "celecoxib"
comparator = "diclofenac"
scan = true
"""
