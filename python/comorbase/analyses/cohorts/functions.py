"""Kaplan-Meier curves, as SQL table functions."""

from typing import Any

from comorbase.warehouse.functions import Columns, Function, array


def _kaplan_meier(days: Any, event: Any, entry: Any, count: Any, stratum: Any) -> Columns:
    from comorbase.udf.survival import kaplan_meier

    delayed = array(entry) if entry.null_count < len(entry) else None
    return kaplan_meier(array(days), array(event), array(stratum), entry=delayed, count=array(count))


FUNCTIONS = {
    "kaplan_meier": Function(
        _kaplan_meier,
        "days DOUBLE[], event BOOLEAN[], entry DOUBLE[], count BIGINT[], stratum BIGINT[]",
        '"group" BIGINT[], days DOUBLE[], at_risk BIGINT[], events BIGINT[], censored BIGINT[], survival DOUBLE[], '
        "lower DOUBLE[], upper DOUBLE[]",
        """(source, days, event, stratum := 'all', entry := NULL) AS TABLE
        WITH _counted AS (
            SELECT _stratum, _days, _event, _entry, count(*) AS _count, dense_rank() OVER (ORDER BY _stratum) AS _group
            FROM (SELECT stratum AS _stratum, days::DOUBLE AS _days, event::BOOLEAN AS _event, entry::DOUBLE AS _entry
                FROM query_table(source))
            GROUP BY _stratum, _days, _event, _entry
        ), _curves AS (
            SELECT _kaplan_meier({'days': list(_days), 'event': list(_event), 'entry': list(_entry),
                'count': list(_count), 'stratum': list(_group)}) AS _c FROM _counted
        )
        SELECT _stratum AS stratum, _days AS days, at_risk, events, censored, survival, lower, upper FROM (
            SELECT unnest(_c."group") AS _group, unnest(_c.days) AS _days, unnest(_c.at_risk) AS at_risk,
                unnest(_c.events) AS events, unnest(_c.censored) AS censored, unnest(_c.survival) AS survival,
                unnest(_c.lower) AS lower, unnest(_c.upper) AS upper FROM _curves
        ) JOIN (SELECT DISTINCT _group, _stratum FROM _counted) USING (_group) ORDER BY _group, _days""",
    ),
}
