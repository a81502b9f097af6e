"""Widgets whose values live in the address, so that a link holds the whole selection."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from comorbase.charts.theme import titled
from comorbase.server import data
from comorbase.server.search import matching
from comorbase.server.text import TOP, links, notice

MOST_MATCHES = 30


class Unchosen(Exception):
    """The address asks for something that is not on offer. The page ends, rather than show something else."""


def remember(key: str, value: Any) -> None:
    if value is None:
        st.query_params.pop(key, None)
    else:
        st.query_params[key] = str(value)


def _asked(key: str, options: Mapping[Any, str], default: Any, instead: str = "") -> Any:
    """The option that the address names. One that it named before another choice took it away gives the default."""
    asked, offered = st.query_params.get(key), {str(option): option for option in options}
    seen = st.session_state.setdefault("offered before", set())
    if asked in offered:
        seen.add((key, asked))
        return offered[asked]
    if asked is None or (key, asked) in seen:
        remember(key, None)
        return default
    with TOP.get():
        notice(f'This page has no {key} "{asked}"', instead or "Choose one from the list.", tone="warning")
    return default if instead else None


def _widget(key: str, options: Mapping[Any, str], value: Any, clears: str = "") -> dict[str, Any]:
    st.session_state[key] = value

    def changed() -> None:
        remember(key, st.session_state[key])
        remember(clears, None)

    def name(option: Any) -> str:
        return options.get(option, str(option))

    return {"options": list(options), "format_func": name, "key": key, "on_change": changed}


def _box(label: str, arguments: dict[str, Any], required: bool, width: int, **more: Any) -> Any:
    value = st.session_state[arguments["key"]]
    index = 0 if required and value is not None else None
    st.selectbox(label, **arguments, index=index, width=width, filter_mode="contains", **more)
    if value is None and (required or arguments["key"] in st.query_params):
        raise Unchosen
    return value


def choose(label: str, key: str, options: Mapping[Any, str], default: Any = None, width: int = 340) -> Any:
    value = _asked(key, options, default if default in options else next(iter(options)))
    return _box(label, _widget(key, options, value), True, width)


def search(label: str, key: str, options: Mapping[Any, str], hint: str, width: int = 380, clears: str = "") -> Any:
    """A choice that may be left empty. Changing it empties the choice whose key is `clears`."""
    return _box(label, _widget(key, options, _asked(key, options, None), clears), False, width, placeholder=hint)


def diagnosis(
    codes: Iterable[str], default: str | None = None, label: str = "Diagnosis", width: int = 330, clears: str = ""
) -> Any:
    """One of these codes, found by code or by words. Without a default it may be left empty."""
    titles = data.EXACT.titles
    names = dict(codes) if isinstance(codes, Mapping) else {code: titled(code, titles.get(code)) for code in codes}
    asked, value = st.query_params.get("code", "").strip(), default
    if not asked:
        remember("code", None)
    elif len(found := matching(asked, names) or [code for code in data.counted_under(asked) if code in names]) == 1:
        if (value := found[0]) != asked:
            remember("code", value)
    else:
        value = None
        with TOP.get():
            _no_single_match(asked, {code: names[code] for code in found})
    arguments, hint = _widget("code", names, value, clears), "A code or some words, then Enter"
    return _box(label, arguments, default is not None, width, placeholder=hint, accept_new_options=True)


def _no_single_match(asked: str, found: dict[str, str]) -> None:
    if found:
        more = f"The first {MOST_MATCHES} follow. More words narrow them." * (len(found) > MOST_MATCHES)
        notice(f'{len(found):,} diagnoses match "{asked}"', more or "Choose one.")
        st.html(links("", "code", dict(list(found.items())[:MOST_MATCHES]), **st.query_params.to_dict()))
    else:
        notice(f'Nothing here matches "{asked}"', "The list holds every diagnosis with results here.", tone="warning")


def switch(label: str, key: str, options: Mapping[Any, str]) -> Any:
    """Buttons side by side. Their words are read as Markdown, so they are the page's own."""
    first = next(iter(options))
    value = _asked(key, options, first, f"It shows: {options[first]}.")
    return st.segmented_control(label, **_widget(key, options, value), required=True)


def slider(label: str, key: str, options: Mapping[Any, str], default: Any) -> Any:
    value = _asked(key, options, default, f"It shows: {options[default]}.")
    return st.select_slider(label, **_widget(key, options, value))


def controls() -> Any:
    return st.container(horizontal=True, vertical_alignment="bottom", gap="medium")


def tabs(parts: Mapping[str, Callable[[], None]]) -> None:
    """Only the open tab is drawn."""
    for tab, draw in zip(st.tabs(list(parts), key="tab", bind="query-params"), parts.values(), strict=True):
        if tab.open:
            with tab:
                draw()
