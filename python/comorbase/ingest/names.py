"""The other names that columns go by. `init` proposes a mapping from them; a refresh never maps by them."""

import re

from comorbase.readers.headers import fold

_ID = "(id|nr|nbr|no|num|number|key)"
_DAY = "(date|datetime|dat|dt|dto|day|time|datum|dato)"
DIAGNOSIS = "(diag|diagn|diagnos[eiy]s?|dx|icd|dia|condition)"

# For each meaning, the names that it goes by, the likeliest first, without case or punctuation.
NAMES = {
    "person_id": [
        f"(person|patient|pat|pt|subject|subj|member|bene|client|participant|individual|pseudo|study){_ID}",
        "person|patient|subject|pnr|cpr|cprnr|lopnr|mrn|eid|pid|nhsnumber|hesid|personnummer|(token|desy)person(id)?|vcpr",
    ],
    "stay_id": [
        f"(stay|hadm|visit|encounter|enc|admission|adm|episode|contact|spell|claim|discharge|fall){_ID}",
        "stay|visit|encounter|episode|recnum|epikey|[kv]recnum|dwekkontakt",
    ],
    "any_id": [f"id|key|case|(case|record|row){_ID}"],
    "sex": ["(patient|pat)?(sex|gender)", "koen|kon|køn|kön|geschlecht|sexe|sexo|geslacht"],
    "birth_date": [f"birth{_DAY}|dateofbirth|dob|born|birth|foeddag|foeddato|geburts(datum|tag)|gebdat(um)?"],
    "birth_year": ["birthyear|yearofbirth|yob|birthyr|byear|geburtsjahr"],
    "death_date": [
        f"death{_DAY}|dateofdeath|dod|doddato|(sterbe|todes)(datum|tag)|verstorbenam|death|died",
        "(reg)?dateofdeath|d?d(o|oe|ø|ö)ds?(dat|dato|dto|datum)|(bene)?deathdt|datedeces|fechadefuncion",
    ],
    "region": ["region|state|county|province|district|municipality|bundesland|kommune"],
    "observed_from": [f"observedfrom|(coverage|enroll?ment|observation|registration|followup)start{_DAY}?"],
    "observed_to": [f"observedto|(coverage|enroll?ment|observation|registration|followup)end{_DAY}?|emigration{_DAY}"],
    "start_date": [
        f"(admission|admit|admitted|adm|admi|aufnahme){_DAY}?|dateofadmission|dinddto|indatum",
        f"(stay|visit|encounter|episode|epi)?start{_DAY}?|(from|in){_DAY}",
    ],
    "end_date": [
        f"(discharge|discharged|disch|dis|entlassungs?){_DAY}?|dateofdischarge|duddto|utdatum",
        f"(stay|visit|encounter|episode|epi)?(end|stop){_DAY}?|(to|thru|out){_DAY}",
    ],
    "date": [
        f"date|({DIAGNOSIS}|procedure|proc|lab|test|result|sample|sampling|prescription|purchase|dispens(e|ing)){_DAY}",
        f"(event|visit|contact|service|record|recorded|chart|encounter|onset|index|fill|rx)?{_DAY}|dateof.*diagnosis|eksd",
        f"(abnahme|entnahme|befund|abgabe|verordnungs){_DAY}",
    ],
    "sequence": ["sequence|(stay|visit|encounter|admission)(seq|sequence|order)"],
    "kind": ["kind|(stay|visit|encounter|contact|patient|care)(type|class)|setting|fallart", "(admission|adm)type"],
    "age": ["age|ageyears|ageinyears|ageat(admission|visit|discharge)|alder|alter"],
    "age_unit": ["ageunits?"],
    "died": [
        "died|dead|death|deceased|expired|(hospital|inhospital)(death|mortality|expireflag)|diedinhospital",
        "(discharge|disch|dc)(status|disposition|type|destination)|disposition",
    ],
    "role": [f"role|{DIAGNOSIS}(type|role|kind)|(is)?(primary|principal|main)(flag)?", "cdiagtype"],
    "retracted": [".*(retracted|afkraeftet|afkræftet|ruledout|cancell?ed|deleted).*"],
    "position": [f"{DIAGNOSIS}?(position|rank|seqnum|seqno|order|priority)|{DIAGNOSIS}(seq|num|no|nr)|seq"],
    "system": [f"(code|coding|icd|{DIAGNOSIS})?(system|version|vocabulary)|codetype"],
    "test": ["(lab)?test(name|code)?|analyte?|analysis(code|name)?|loinc(code)?|lab(name|code)?|parameter|component"],
    "value": ["valuenum|numericvalue|valueasnumber", "(lab|test|result)?value|(lab|test)?result|(mess)?wert|ergebnis"],
    "unit": ["(lab|test|value|result)?(units?|uom)|einheit|enhed|enhet"],
    "atc": ["atc(code|kode|5)?"],
    "name": ["(drug|medication|medicine|substance|generic)(name)?|präparat|medikament|wirkstoff"],
}

# Names that only raise a question, since they do not say enough to propose a mapping.
SIGNS = {
    "migration": [f"(e|im)?migration{_DAY}|dateof(e|im)migration|indudkode|haenddato|(ut|in)vandring.*"],
    "diagnosis": [
        f"(c|main|primary|principal|secondary|icd9|icd10|i10|h|b)?({DIAGNOSIS}|dgns)(9|10)?(cm)?(code|kode|cd)?[0-9]*"
    ],
    "present_on_admission": ["(dx|diag|clm)?(poa|presentonadmission)(ind|flag|sw)*[0-9]*"],
    "days_supply": ["days?(of)?(supply|suply|sup)(num)?|supplydays"],
}

# What the name of each table's file tends to hold.
FILES = {
    "persons": "patient|person|people|population|demograph",
    "deaths": "death|mortality|deceased|sterbe|d[oøö]ds|(?<![a-z])(dod|dors|deces)(?![a-z])",
    "migrations": "migration|vnds|vandring",
    "coverage": "coverage|enroll?ment|observation_period",
    "stays": "stay|admission|visit|encounter|contact|kontakt|inpatient|outpatient|_adm(?![a-z])",
    "diagnoses": "diagnos|condition",
    "procedures": "procedure|operation",
    "labs": r"(?<![a-z])lab(s|or\w*)?(?![a-z])",
    "drugs": "drug|medi[ck]ation|prescription",
}


def goes_by(meaning: str, name: str) -> bool:
    return any(re.fullmatch(pattern, fold(name)) for pattern in NAMES.get(meaning) or SIGNS.get(meaning, []))


def says_date(name: str) -> bool:
    return bool(re.search(f"{_DAY}|dod", fold(name)))
