"""[cohorts.*]: who enters a cohort, who is kept, and which outcomes are followed."""

import datetime
import json
from datetime import date
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from comorbase.analyses.indices.settings import IndexOptions
from comorbase.codes.spec import CodeSpec
from comorbase.errors import did_you_mean
from comorbase.sections import Keys, Section, StudyPath

MAX_DAYS = 100_000


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def _stay_kinds(value: Any) -> Any:
    value = _listed(value)
    if isinstance(value, bool) or (isinstance(value, list) and value and all(isinstance(v, str) for v in value)):
        return value
    raise ValueError('write true for stays of any kind, or name the kinds, as in ["inpatient"]')


Names = Annotated[list[Annotated[str, Field(min_length=1)]], BeforeValidator(_listed), Field(min_length=1)]
StayKinds = Annotated[bool | list[str], BeforeValidator(_stay_kinds)]
Days = Annotated[int, Field(ge=0, le=MAX_DAYS)]
Offset = Annotated[int, Field(ge=-MAX_DAYS, le=MAX_DAYS)]
Limit = Annotated[float, Field(allow_inf_nan=False)]
CompleteRegisters = Annotated[
    list[Literal["stays", "diagnoses", "procedures", "labs", "drugs", "deaths"]],
    BeforeValidator(_listed),
    Field(description="Registers that lack nothing, although their records begin later or end sooner than the others."),
]


class Limits(Section):
    """Limits on a number."""

    at_least: Limit | None = Field(None, description="Only this value or more.")
    above: Limit | None = Field(None, description="Only over this value.")
    at_most: Limit | None = Field(None, description="Only this value or less.")
    below: Limit | None = Field(None, description="Only under this value.")

    @property
    def thresholds(self) -> dict[str, float]:
        return {key: getattr(self, key) for key in Limits.model_fields if getattr(self, key) is not None}

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        low = max(self.thresholds.get(key, float("-inf")) for key in ("at_least", "above"))
        high = min(self.thresholds.get(key, float("inf")) for key in ("at_most", "below"))
        if low > high or (low == high and low in (self.above, self.below)):
            raise ValueError("no result meets all these thresholds. For either of two, use any_of = [{…}, {…}]")
        return self


def _wanted(value: Any) -> Any:
    if type(value) in (int, float):
        return Limits.model_validate({"at_least": value, "at_most": value})
    if isinstance(value, dict) and value:
        return Limits.model_validate(value)
    value = _listed(value)
    if isinstance(value, list) and value and all(isinstance(text, str) for text in value):
        return value
    raise ValueError("write a value in quotes, a list of such, a number, or limits such as { at_least = 40 }")


class Record(Limits):
    """Records of one kind: give one of diagnosis, procedure, drug, drug_name, lab and stay."""

    KINDS: ClassVar[tuple[str, ...]] = ("diagnosis", "procedure", "drug", "drug_name", "lab", "stay")

    diagnosis: CodeSpec | None = Field(None, description="A diagnosis in this code list.")
    role: Literal["primary", "secondary"] | None = Field(None, description="Only diagnoses with this role.")
    present_on_admission: bool | None = Field(None, description="Only diagnoses that were, or were not, so marked.")
    procedure: CodeSpec | None = Field(None, description="A procedure in this code list.")
    drug: CodeSpec | None = Field(None, description="A drug in this list of ATC codes.")
    drug_name: Names | None = Field(None, description="A drug whose name contains one of these, in any case.")
    lab: Names | None = Field(None, description="A result of this test, named as in core.labs, in any case.")
    unit: str | None = Field(None, description="Only results in this unit. A threshold needs it if there are several.")
    stay: StayKinds = Field(False, description="A stay: true for any, or a list of kinds. It counts on its last day.")
    where: dict[str, Annotated[list[str] | Limits, BeforeValidator(_wanted)]] = Field(
        {}, description='Only drugs, results or stays with these values in further columns, as in { route = "PO" }.'
    )

    @model_validator(mode="before")
    @classmethod
    def _bare_codes_are_diagnoses(cls, value: Any) -> Any:
        return {"diagnosis": value} if isinstance(value, str | list) else value

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        kinds = [kind for kind in self.kinds if kind != "death"]
        if not self.kinds:
            raise ValueError(f"say which event is meant, with one of: {', '.join(self.KINDS)}")
        if len(kinds) > 1:
            raise ValueError(f"{' and '.join(kinds)} cannot share one event. For either, use any_of = [{{…}}, {{…}}]")
        needs = {"role": "diagnosis", "present_on_admission": "diagnosis", "unit": "lab"}
        for key, kind in (needs | dict.fromkeys(self.thresholds, "lab")).items():
            if getattr(self, key) is not None and kind not in kinds:
                raise ValueError(f"{key} applies only beside {kind}")
        if self.where and not {"drug", "drug_name", "lab", "stay"} & set(kinds):
            raise ValueError("where applies only beside drug, drug_name, lab or stay")
        return self

    @property
    def kinds(self) -> list[str]:
        return [kind for kind in self.KINDS if getattr(self, kind) not in (None, False)]


class Event(Record):
    """Records of one kind, or of any of several."""

    KINDS = (*Record.KINDS, "any_of")

    any_of: list[Record] | None = Field(None, min_length=1, description="Any of these events, of whatever kinds.")

    @property
    def records(self) -> list[Record]:
        return self.any_of or ([self] if set(self.kinds) & set(Record.KINDS) else [])


class Entry(Event):
    """What sets the index date: an event, one date for everyone, or a table of persons and dates."""

    KINDS = (*Event.KINDS, "date", "table")
    PERSON_FILES = ("table",)

    date: datetime.date | None = Field(None, description="Everyone who is alive and covered on this day.")
    table: StudyPath | None = Field(None, description="A file with person_id and index_date, beside the study file.")
    occurrence: Literal["first", "last", "every"] | int = Field(
        "first",
        description='Which of a person\'s occurrences: "first", "last", "every", or a number such as 2. '
        'For a table the default is "every".',
    )

    @model_validator(mode="before")
    @classmethod
    def _every_row_of_a_table(cls, value: Any) -> Any:
        return {"occurrence": "every", **value} if isinstance(value, dict) and value.get("table") else value

    @field_validator("occurrence", mode="before")
    @classmethod
    def _known_occurrence(cls, value: Any) -> Any:
        if value in ("first", "last", "every") or (type(value) is int and 1 <= value <= MAX_DAYS):
            return value
        raise ValueError('write "first", "last", "every", or a number from 1, without quotes')


class Rule(Event):
    """An event, counted in a window around the entry. With no window, all up to and including the index day."""

    start_day: Offset | None = Field(None, description="First day of the window; the index day is 0. Default: ever.")
    end_day: Offset | None = Field(
        None, description="First day after the window: 0 leaves the index day out. Default: 1."
    )
    start_stay: Offset | None = Field(
        None, description="First stay of a window counted in stays; the index stay is 0. Default: the first."
    )
    end_stay: Offset | None = Field(
        None, description="First stay after a window counted in stays: 0 leaves the index stay out. Default: 1."
    )
    min_count: int = Field(1, ge=1, le=MAX_DAYS, description="The rule is met by at least this many.")
    count: Literal["occasions", "days", "records"] = Field(
        "occasions", description="What is counted. An occasion is a stay, or a day for a record outside any stay."
    )
    label: str | None = Field(None, description="The rule's wording in the attrition table.")

    @model_validator(mode="after")
    def _window_holds_something(self) -> Self:
        if self.by_day and self.by_stay:
            raise ValueError("count a window in days or in stays, not in both")
        start, end = self.window
        unit = "stay" if self.by_stay else "day"
        if start is not None and start >= end:
            raise ValueError(
                f"the window is empty: end_{unit} ({end}) is the first {unit} after it, so it must be above "
                f"start_{unit} ({start}). Before the index {unit}, numbers are negative"
            )
        return self

    @property
    def by_day(self) -> bool:
        return (self.start_day, self.end_day) != (None, None)

    @property
    def by_stay(self) -> bool:
        return (self.start_stay, self.end_stay) != (None, None)

    @property
    def window(self) -> tuple[int | None, int]:
        """The half-open window, in stays or in days."""
        start, end = (self.start_stay, self.end_stay) if self.by_stay else (self.start_day, self.end_day)
        return start, 1 if end is None else end


class Endpoint(Event):
    """An event that can end follow-up."""

    KINDS = (*Event.KINDS, "readmission", "death")

    readmission: StayKinds = Field(
        False, description="The start of a later stay: true for any, or a list of kinds. Days count from discharge."
    )
    death: bool = Field(False, description="Death from any cause. Beside another event: whichever comes first.")


class Outcome(Endpoint):
    """What is waited for after each entry."""

    max_days: int | None = Field(
        None, ge=1, le=MAX_DAYS, description="Follow-up ends after this many days; an event on the last one counts."
    )
    landmark_days: Days = Field(
        0,
        description="Start follow-up this many days later, among those still followed; earlier events are prior. "
        "Where a rule looks past the index day, the default is the last day that it looks at.",
    )
    first_ever: bool = Field(False, description="Follow only entries with no such event before follow-up starts.")


class Treatment(Section):
    """How purchases of the entry's drugs join into episodes."""

    gap_days: Days = Field(description="An episode ends when this many days pass after the supply has run out.")
    days_supply: Days = Field(0, description="For how many days a purchase lasts where the source does not say.")


Rules = Annotated[list[Rule], BeforeValidator(_listed)]


class Cohort(Section):
    """A cohort. The entry event is chosen first, and the criteria then apply in the order of these keys."""

    like: str | None = Field(
        None, description="Take every key that is not given here from this cohort. KEY = false drops one."
    )
    entry: Entry = Field(description="The event, date or table that sets the index date.")
    dated_by: Literal["discharge", "admission"] = Field(
        "discharge", description="On which of its days a stay counts, with its records that have no date of their own."
    )
    index_stay: StayKinds | None = Field(
        None,
        description="The kinds of stay that are the index stay of a drug, result or date that falls within them: "
        'true, false or a list. Default: all but those with "outpatient" in their name.',
    )
    merge_transfers: StayKinds = Field(
        False, description="Treat stays that touch or overlap as one episode: true, or the kinds of stay to merge."
    )
    transfer_gap_days: Days = Field(
        0, description="A stay continues an episode if it starts at most this many days after the episode's last day."
    )
    index_start: date | None = Field(None, description="Earliest index date.")
    index_end: date | None = Field(None, description="First day after the latest index date.")
    min_age: int | None = Field(None, ge=0, le=150, description="Lowest age at entry, in completed years.")
    max_age: int | None = Field(None, ge=0, le=150, description="Highest age at entry, in completed years.")
    sex: Literal["F", "M"] | None = Field(None, description="Only persons of this sex.")
    prior_coverage_days: Days = Field(0, description="Days of coverage required before the index day.")
    complete_registers: CompleteRegisters = Field([])
    discharged_alive: bool = Field(False, description="Leave out entries whose index stay ended in death.")
    include: Rules = Field([], description="Rules that an entry must all meet.")
    exclude: Rules = Field([], description="Rules of which an entry must meet none.")
    keep: Literal["all", "first", "last"] = Field(
        "all", description="Which of a person's entries to keep, among those that meet the criteria."
    )
    covariates: dict[str, Rule] = Field({}, description="Named rules, reported in Table 1 and the analysis view.")
    indices: IndexOptions = Field(
        default_factory=lambda: IndexOptions.model_validate({}), description="How comorbidity is scored at entry."
    )
    outcomes: dict[str, Outcome] = Field({}, description="Outcomes, by name.")
    on_treatment: Treatment | None = Field(
        None, description="An occurrence of the entry's drugs is an episode of purchases, and follow-up ends with it."
    )
    censor: Annotated[list[Event], BeforeValidator(_listed)] = Field(
        [], description="Follow-up ends with the first of these events after the index day."
    )
    follow_up_end: date | None = Field(None, description="First day after follow-up. Default: the end of coverage.")
    days_after_last_record: Days = Field(
        0,
        description="Where coverage ends at each person's last record: for how many days after it a new "
        "one would have been recorded. Follow-up lasts that long, and outcomes other than death need it then.",
    )
    strata: Annotated[list[str], BeforeValidator(_listed)] = Field(
        [], description="Also give Table 1, rates and curves by each: sex, age, a covariate or a column of persons."
    )
    report_days: list[Days] = Field(
        [30, 90, 365, 1095, 1826, 3652], min_length=1, description="The days at which cohorts.risks reads the curves."
    )

    @field_validator("include", "exclude", "censor", mode="before")
    @classmethod
    def _codes_or_rules(cls, value: Any, info: ValidationInfo) -> Any:
        """["E10", "E11"] looks like one code list, and also like two rules. For include the two differ."""
        bare = [rule for rule in value if isinstance(rule, str)] if isinstance(value, list) else []
        if len(bare) < 2:
            return value
        if len(bare) == len(value) and any(code.startswith("!") for code in bare) and info.field_name != "include":
            return [bare]
        if info.field_name == "include":
            each = ", ".join(f'{{ diagnosis = "{code}" }}' for code in bare)
            raise ValueError(
                f"must an entry have any of these, or all? For any, write [{{ diagnosis = {json.dumps(bare)} }}]. "
                f"For all, write [{each}]"
            )
        return value

    @field_validator("outcomes", mode="before")
    @classmethod
    def _true_means_the_name(cls, value: Any) -> Any:
        """The names death and readmission define their outcomes: `death = true`, `death = { max_days = 30 }`."""
        if not isinstance(value, dict):
            raise ValueError('give each outcome a name, as in { death = true, stroke = ["I63"] }')
        for name in (name for name in value if name in cls.model_fields):
            raise ValueError(f"{name} is a key of the cohort itself. Move it above this heading")
        for name in (name for name, rule in value.items() if rule is True and name not in ("death", "readmission")):
            raise ValueError(f'{name} = true does not say which event is meant. Give its codes, as in ["I63"]')
        outcomes: dict[str, Any] = {name: {} if rule is True else rule for name, rule in value.items()}
        for name in ("death", "readmission"):
            if isinstance(rule := outcomes.get(name), dict) and rule.keys().isdisjoint(Endpoint.KINDS):
                outcomes[name] = {name: True, **rule}
        return outcomes

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.index_start and self.index_end and self.index_start >= self.index_end:
            raise ValueError("index_end is the first day after the period, so it must be later than index_start")
        if self.min_age is not None and self.max_age is not None and self.min_age > self.max_age:
            raise ValueError("min_age is above max_age")
        if self.transfer_gap_days and not self.merge_transfers:
            raise ValueError("transfer_gap_days needs merge_transfers = true")
        drugs = [bool(record.drug or record.drug_name) for record in self.entry.records]
        if self.on_treatment and not (drugs and all(drugs)):
            raise ValueError('on_treatment needs an entry on drugs, such as entry = { drug = "A10BK" }')
        for name, outcome in self.outcomes.items():
            if self.days_ahead and "landmark_days" not in outcome.model_fields_set:
                self.outcomes[name] = outcome.model_copy(update={"landmark_days": self.days_ahead})
        return self

    @property
    def _grouping(self) -> list[Rule]:
        """The rules that decide in which curve an entry counts."""
        strata = {name.lower() for name in self.strata}
        return [*self.include, *self.exclude, *(r for name, r in self.covariates.items() if name.lower() in strata)]

    @property
    def days_ahead(self) -> int:
        """The last day that those rules look at."""
        return max([0, *(rule.window[1] - 1 for rule in self._grouping if rule.by_day)])

    @property
    def from_discharge(self) -> bool:
        """Whether they ask how the index stay went, so that follow-up can only start when it has ended."""
        by_stay = (rule for rule in self._grouping if rule.by_stay and rule.window[1] > 0)
        return self.discharged_alive or any(record.procedure for rule in by_stay for record in rule.records)

    @property
    def repeated(self) -> bool:
        """Whether a person may have many entries."""
        return self.entry.occurrence == "every" and self.keep == "all"

    @property
    def hindsight(self) -> str | None:
        """The key that chooses entries by a future that no landmark can bound."""
        if "last" in (self.entry.occurrence, self.keep):
            return 'keep = "last"' if self.keep == "last" else 'occurrence = "last"'
        ahead = (rule.window[1] for rule in self._grouping if rule.by_stay and rule.window[1] > 1)
        return next((f"end_stay = {end}" for end in ahead), None)

    @property
    def index_diseases(self) -> list[CodeSpec]:
        """The entry diagnoses whose conditions the indices leave out."""
        records = [] if self.indices.index_disease else self.entry.records
        return [record.diagnosis for record in records if record.diagnosis is not None]

    @property
    def rules(self) -> dict[str, Rule]:
        """Every counted rule, by the name of the column that holds its count."""
        groups = {"include": self.include, "exclude": self.exclude, "covariate": list(self.covariates.values())}
        return {f"{kind}_{n}": rule for kind, rules in groups.items() for n, rule in enumerate(rules, 1)}


def _with_inherited_keys(cohorts: Any) -> Any:
    def keys(name: str, heirs: tuple[str, ...]) -> Any:
        own = cohorts[name]
        if not isinstance(own, dict) or not isinstance(like := own.get("like"), str):
            return own
        if like not in cohorts:
            raise ValueError(f'{name} is like "{like}", which is no cohort.{did_you_mean(like, cohorts)}')
        if like in (*heirs, name):
            raise ValueError(f"{' is like '.join([*heirs, name, like])}. Write one of them out in full")
        base = keys(like, (*heirs, name))
        if not isinstance(base, dict):
            return own
        dropped = {key for key in own if own[key] is False and key in Cohort.model_fields and key != "index_stay"}
        return {key: value for key, value in (base | own).items() if key not in dropped}

    return {name: keys(name, ()) for name in cohorts} if isinstance(cohorts, dict) else cohorts


Cohorts = Annotated[dict[str, Cohort], BeforeValidator(_with_inherited_keys)]
KEYS: Keys = {"cohorts": (Cohorts, Field({}, description="Cohorts, by name."))}
