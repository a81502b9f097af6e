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
        f".*(person|patient){_ID}|uniquepid",
    ],
    "stay_id": [
        f"(stay|hadm|visit|encounter|enc|admission|adm|episode|contact|spell|claim|clm|discharge|fall){_ID}",
        "stay|visit|encounter|episode|recnum|epikey|[kv]recnum|dwekkontakt",
        f".*(stay|visit|encounter|spell){_ID}",
    ],
    "any_id": [f"id|key|case|(case|record|row){_ID}"],
    "sex": [
        "(patient|pat|bene|member)?(sex|gender)(ident)?(cd|code)?",
        "koen|kon|køn|kön|geschlecht|sexe|sexo|geslacht",
    ],
    "birth_date": [
        f"(patient|pat|bene|member)?birth{_DAY}|dateofbirth|dob|born|birth|foeddag|foeddato|geburts(datum|tag)|gebdat(um)?",
        "mydob|f(o|ö)delse(datum|(a|å)rm(a|å)n)|(yearmonth|monthyear|month)ofbirth|birthyearmonth",
    ],
    "birth_year": ["birthyear|yearofbirth|yob|birthyr|byear|geburtsjahr"],
    "death_date": [
        f"death{_DAY}|dateofdeath|dod|doddato|(sterbe|todes)(datum|tag)|verstorbenam|death|died",
        "(reg)?dateofdeath|d?d(o|oe|ø|ö)ds?(dat|dato|dto|datum)|(bene)?deathdt|datedeces|fechadefuncion",
    ],
    "region": ["region|state|county|province|district|municipality|bundesland|kommune"],
    "observed_from": [f"observedfrom|(coverage|enroll?ment|observation|registration|followup)start{_DAY}?"],
    "observed_to": [f"observedto|(coverage|enroll?ment|observation|registration|followup)end{_DAY}?"],
    "start_date": [
        f"(admission|admit|admitted|adm|admi|aufnahme){_DAY}?|dateofadmission|dinddto|indatuma?",
        f"(stay|visit|encounter|episode|epi)?start{_DAY}?|(claim|clm)?(from|in){_DAY}",
    ],
    "end_date": [
        f"(discharge|discharged|disch|dis|entlassungs?){_DAY}?|dateofdischarge|duddto|utdatuma?",
        f"(stay|visit|encounter|episode|epi)?(end|stop){_DAY}?|(claim|clm)?(to|thru|out){_DAY}",
    ],
    "date": [
        f"date|({DIAGNOSIS}|procedure|proc|lab|test|result|sample|sampling|prescription|purchase|dispens(e|ing)){_DAY}",
        f"(event|visit|contact|service|record|recorded|chart|encounter|onset|index|fill|rx)?{_DAY}|dateof.*diagnosis|eksd",
        f"(abnahme|entnahme|befund|abgabe|verordnungs){_DAY}|edatum",
    ],
    "episode_end": [f"epi(sode)?end{_DAY}?"],
    "episode": [f"epi(sode)?(start{_DAY}?|order|seq)"],
    "emigration": [f"dateofemigration|emigrat(ed|ion)(on|{_DAY})?|u[dt]vandring{_DAY}?"],
    "immigration": [f"dateofimmigration|immigrat(ed|ion)(on|{_DAY})?|ind?vandring{_DAY}?"],
    "direction": ["direction|indudkode|migrationtype"],
    "sequence": ["sequence|(stay|visit|encounter|admission)(seq|sequence|order)"],
    "kind": ["kind|(stay|visit|encounter|contact|patient|care)(type|class)|setting|fallart", "(admission|adm)type"],
    "age": ["age|ageyears|ageinyears|ageat(admission|visit|discharge)|alder|alter"],
    "age_unit": ["ageunits?"],
    "died": [
        "died|dead|death|deceased|expired|(hospital|inhospital)(death|mortality|expireflag)|diedinhospital",
        "(hospital)?(discharge|disch|dc)(status|disposition|type|destination|method)(id|code)?|disposition|dismeth",
    ],
    "role": [f"role|{DIAGNOSIS}(type|role|kind)|(is)?(primary|principal|main)(flag)?", "cdiagtype"],
    "retracted": [".*(retracted|afkraeftet|afkræftet|ruledout|cancell?ed|deleted).*"],
    "position": [f"{DIAGNOSIS}?(position|level|rank|seqnum|seqno|order|priority)|{DIAGNOSIS}(seq|num|no|nr)|seq"],
    "system": [f"(code|coding|icd|{DIAGNOSIS})?(system|version|vocabulary)|codetype"],
    "test": ["(lab)?test(name|code)?|analyte?|analysis(code|name)?|loinc(code)?|lab(name|code)?|parameter|component"],
    "value": ["valuenum|numericvalue|valueasnumber", "(lab|test|result)?value|(lab|test)?result|(mess)?wert|ergebnis"],
    "unit": ["(lab|test|value|result)?(units?|uom)|einheit|enhed|enhet"],
    "atc": ["atc(code|kode|5)?"],
    "name": ["(drug|medication|medicine|substance|generic)(name)?|präparat|medikament|wirkstoff"],
}

# Names that only raise a question, since they do not say enough to propose a mapping.
SIGNS = {
    "observed_to": [f"emigration{_DAY}"],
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

# Codes that are no diagnoses of the living, by what the name of their column or file holds. Words are parted by _.
OTHER_CODES = {
    "causes of death": r"death|(^|_)dth|cause_?of|underlying|(^|_)cod(_|\d|$)|orsak|dodsaars|todesursache",
    "admitting diagnoses": r"adm(it|is|t|_|$)|referr|aufnahme|henvis|reason",
    "procedures": r"proc|prcdr|oper|opcs|hcpcs|(^|_)(pc|pcs|px|pr|op|opr|ops|cpt)_?(code|cd)?_?\d*$",
    "vaccines": "vacc|immuni[sz]|cvx|impf",
    "DRGs": "drg|hrg|group",
    "ICPC": "icpc",
    "SNOMED": "snomed|sct|concept",
    "Read codes": r"(^|_)read(_|code|$)|medcode|ctv3",
    "morphologies": "morph|histol",
}
# The names of columns that say something about a code, and hold none.
ABOUT_CODES = (
    "^num|number|count$|^n[or]?(of)?(diag|dx|proc)|poa"
    f"|(desc|description|text|string|title|name|note|nb|offset|priority|flag|type|version|{_ID}|{_DAY})[0-9]*$"
)
# What the name of a file says of all its rows.
CONSTANTS = {
    "kind": {
        "inpatient": "inpatient|station(a|ä|ae)r|(^|_)(apc|sv|sluten\\w*)(_|$)",
        "outpatient": "outpatient|ambula|(^|_)(ov|oppen\\w*)(_|$)",
        "emergency": "emergency|(^|_)(ae|ecds)(_|$)",
    },
    "direction": {"out": "emigr|u[dt]vandr|(^|_)(ud|out)(_|$)", "in": "immigr|ind?vandr|(^|_)(ind|in)(_|$)"},
}


def goes_by(meaning: str, name: str) -> bool:
    patterns = [*NAMES.get(meaning, []), *SIGNS.get(meaning, [])]
    return any(re.fullmatch(pattern, fold(name)) for pattern in patterns)


def says_date(name: str) -> bool:
    return bool(re.search(f"{_DAY}|dod", fold(name)))
