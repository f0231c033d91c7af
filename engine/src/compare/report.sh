#!/bin/sh
# Writes the report, once every task has ended. Its argument is the ganzoo binary.
exec "$1" report .
