CodeSpec = str | list[str] | dict[str, list[str]]
