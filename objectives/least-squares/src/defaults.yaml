# The rules below are written by tuning/search.py.
