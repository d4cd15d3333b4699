"""Counts a table's rows, in a catalog that only ~/.pyiceberg.yaml describes."""

import sys

from pyiceberg.catalog import load_catalog

if __name__ == "__main__":
    print(load_catalog(sys.argv[1]).load_table(sys.argv[2]).scan().to_arrow().num_rows)
