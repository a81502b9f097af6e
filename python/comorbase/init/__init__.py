"""Look at a user's files and write a study file that runs on them."""

from comorbase.init.study import Initialised, init_study

__all__ = ["Initialised", "init_study"]
