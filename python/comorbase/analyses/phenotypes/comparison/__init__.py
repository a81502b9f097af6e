"""The matched comparison of one disease's phenotypes."""
