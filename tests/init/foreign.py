"""Small synthetic deliveries with the column names of three further registries."""

from datetime import date, timedelta

PERSONS = range(60)
ICD9 = ["4280", "25000", "4019", "486", "41401", "5849", "V5861"]
ICD10 = ["I500", "E119", "I10", "J189", "C509", "N179", "K219"]


def _day(person, visit, later=0, form="%Y%m%d"):
    return (date(2008, 1, 13) + timedelta(5 * person + 200 * visit + later)).strftime(form)


def _code(codes, *numbers):
    return codes[sum(numbers) % len(codes)]


VISITS = [(person, visit) for person in PERSONS for visit in range(2)]


def synpuf():
    """CMS's DE-SynPUF: a file of beneficiaries for each year, and inpatient and outpatient claims."""

    def beneficiaries(year):
        return [
            {
                "DESYNPUF_ID": f"00013D2EFD{p:06X}",
                "BENE_BIRTH_DT": f"19{20 + p % 20}0501",
                "BENE_DEATH_DT": "20100901" if p % 10 == 0 and year == 2010 else "",
                "BENE_SEX_IDENT_CD": 1 + p % 2,
                "SP_STATE_CODE": 26,
                "SP_CHF": 1 + p % 2,
            }
            for p in PERSONS
        ]

    def claims(inpatient):
        return [
            {
                "DESYNPUF_ID": f"00013D2EFD{p:06X}",
                "CLM_ID": 196661176988000 + 1000 * inpatient + 2 * p + v,
                "SEGMENT": 1,
                "CLM_FROM_DT": _day(p, v, 30 * inpatient),
                "CLM_THRU_DT": _day(p, v, 33 * inpatient),
                "OP_PHYSN_NPI": 1111111000 + p,
                **(
                    {"CLM_ADMSN_DT": _day(p, v, 30), "NCH_BENE_DSCHRG_DT": _day(p, v, 33), "CLM_DRG_CD": 291}
                    if inpatient
                    else {}
                ),
                "ADMTNG_ICD9_DGNS_CD": "78650",
                **{f"ICD9_DGNS_CD_{n}": _code(ICD9, p, v, n) for n in (1, 2, 3)},
                "ICD9_PRCDR_CD_1": "4311" if inpatient else "",
                "HCPCS_CD_1": "" if inpatient else "99213",
            }
            for p, v in VISITS
        ]

    return {f"DE1_0_{year}_Beneficiary_Summary_File_Sample_1": beneficiaries(year) for year in (2008, 2010)} | {
        "DE1_0_2008_to_2010_Inpatient_Claims_Sample_1": claims(1),
        "DE1_0_2008_to_2010_Outpatient_Claims_Sample_1": claims(0),
    }


def biobank():
    """UK Biobank's hospital records, in which a person's episodes are numbered from 0."""

    def keys(p, v):
        return {"eid": 1000010 + p, "ins_index": v}

    def day(p, v, later=0):
        return _day(p, v, later, "%d/%m/%Y")

    return {
        "hesin": [
            keys(p, v)
            | {"dsource": "HES", "epistart": day(p, v), "epiend": day(p, v, 3), "epiorder": 1, "spell_index": v}
            | {"admidate": day(p, v), "disdate": day(p, v, 3)}
            for p, v in VISITS
        ],
        "hesin_diag": [
            keys(p, v)
            | {"arr_index": n, "level": 1 + (n > 0), "diag_icd9": "" if p else _code(ICD9, v, n), "diag_icd9_nb": ""}
            | {"diag_icd10": _code(ICD10, p, v, n) if p else "", "diag_icd10_nb": ""}
            for p, v in VISITS
            for n in range(3)
        ],
        "hesin_oper": [keys(p, v) | {"level": 1, "opdate": day(p, v), "oper4": "K633"} for p, v in VISITS],
        "death": [keys(p, 0) | {"date_of_death": "21/09/2010"} for p in PERSONS[::10]],
        "death_cause": [keys(p, 0) | {"level": 1, "cause_icd10": _code(ICD10, p)} for p in PERSONS[::10]],
    }


def korean():
    """Korea's National Sample Cohort: eligibility, claims, and the diagnoses of each claim."""
    return {
        "NHID_JK_2010": [
            {"STND_Y": 2010, "PERSON_ID": 10000 + p, "SEX": 1 + p % 2, "AGE_GROUP": p % 18}
            | {"DTH_YM": "" if p % 10 else "201009", "DTH_CODE1": "" if p % 10 else _code(ICD10, p)[:3]}
            for p in PERSONS
        ],
        "NHID_GY20_T1": [
            {"PERSON_ID": 10000 + p, "KEY_SEQ": 200800000 + 2 * p + v, "RECU_FR_DT": _day(p, v), "FORM_CD": "03"}
            | {"MAIN_SICK": _code(ICD10, p, v), "SUB_SICK": _code(ICD10, p, v, 1), "VSCN": 1}
            for p, v in VISITS
        ],
        "NHID_GY40_T1": [
            {"KEY_SEQ": 200800000 + 2 * p + v, "SEQ_NO": n + 1, "RECU_FR_DT": _day(p, v)}
            | {"SICK_SYM": _code(ICD10, p, v, n)}
            for p, v in VISITS
            for n in range(3)
        ],
    }
