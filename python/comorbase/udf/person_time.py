"""Cases, days at risk and persons, by sex, calendar year and age band, for every disease in one walk.

Keys below `diseases` are diseases. The keys after them are the chronic conditions, which are only counted.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numba import njit

from comorbase.udf.histories import Array, Histories

PERIOD = ("person", "sex", "birth_year", "birth_month", "birth_day", "first_day", "at_risk_from", "last_day")
"""The columns of the periods of coverage. Sex is 0, 1 or 2, and an unknown birth has the month 0."""
SEXES, OLDEST = 3, 150


class Tally:
    """Sums over batches of persons. Arrays are by sex, year and band; the band after the last is for unknown ages.

    The day of a first diagnosis is at risk. A birthday on 29 February falls on 1 March in other years.
    """

    def __init__(self, years: range, bands: Array, diseases: int, conditions: int, combined_in: int) -> None:
        cells = (SEXES, len(years), len(bands) + 1)
        self._years, self._combined_in = years, combined_in
        months = np.arange(12 * (years.start - 1970), 12 * (years.stop - 1970) + 1).astype("datetime64[M]")
        self._months = months.astype("datetime64[D]").astype(np.int64)
        self._band_of_age = np.searchsorted(bands, np.arange(OLDEST + 1), side="right") - 1
        self._sums = np.zeros((*cells, diseases, 3), np.int64)
        self.new_cases, self.days_after, self.cases = np.moveaxis(self._sums, -1, 0)
        """By disease: first diagnoses, the part of `days` that follows one, and who has one at the year's end."""
        self.days = np.zeros(cells, np.int64)
        self.by_conditions = np.zeros((*cells, conditions + 1), np.int64)
        """The persons who are covered at the year's end, by their number of conditions."""
        self.combined = np.zeros((SEXES, conditions, conditions, conditions), np.int32)
        """Those with conditions a < b < c at the end of the year `combined_in`. A pair is at a, b, b."""

    def add(self, histories: Histories, periods: Array, threads: int = 1) -> None:
        def walk(sex: int) -> None:
            own = np.ascontiguousarray(periods[periods[:, 1] == sex], np.int32)
            calendar = self._years.start, self._months, self._band_of_age, self._combined_in
            sums = self._sums[sex], self.days[sex], self.by_conditions[sex], self.combined[sex]
            _walk(histories, own, *calendar, *sums)

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(walk, range(SEXES)))


@njit(cache=True, nogil=True)
def _walk(
    histories: Histories,
    periods: Array,
    first_year: int,
    months: Array,
    band_of_age: Array,
    combined_in: int,
    sums: Array,
    covered: Array,
    by_conditions: Array,
    combined: Array,
) -> None:
    starts, keys, days = histories
    years, bands, diseases, _ = sums.shape
    held = np.empty(combined.shape[0], np.int64)
    for row in range(len(periods)):
        person, _sex, born, month, birth_day, first_day, at_risk_from, last_day = periods[row]
        for year in range(years):
            new_year, year_end = months[12 * year], months[12 * year + 12] - 1
            if year_end < first_day or new_year > last_day:
                continue
            before = after = bands - 1
            if month:
                age = min(first_year + year - born, OLDEST)
                before, after = band_of_age[max(age - 1, 0)], band_of_age[max(age, 0)]
            turn = new_year if before == after else months[12 * year + month - 1] + birth_day - 1
            for band, start, end in ((before, new_year, turn - 1), (after, turn, year_end)):
                if band < 0 or end < start:
                    continue
                low, high = max(start, at_risk_from), min(end, last_day)
                span, at_end, conditions = max(high - low + 1, 0), high == year_end, 0
                covered[year, band] += span
                for entry in range(starts[person], starts[person + 1]):
                    key, day = np.uint32(keys[entry]), days[entry]
                    if day > high:
                        break
                    if key >= diseases:
                        held[conditions] = key - diseases
                        conditions += 1
                        continue
                    sums[year, band, key, 0] += day >= low
                    sums[year, band, key, 1] += min(span, high - day)
                    sums[year, band, key, 2] += at_end
                by_conditions[year, band, conditions] += at_end
                if at_end and first_year + year == combined_in:
                    _combine(held[:conditions], combined)


@njit(cache=True, nogil=True)
def _combine(held: Array, combined: Array) -> None:
    for a in held:
        for b in held:
            for c in held:
                if a < b <= c:
                    combined[a, b, c] += 1
