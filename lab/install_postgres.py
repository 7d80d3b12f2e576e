"""Installs PostgreSQL 18 from conda-forge, unless that was done before, and prints the folder of its programs.

Some tests need a version with `transaction_timeout`, which Debian 12 and Ubuntu 24.04 do not have.
"""

from rig import conda

if __name__ == "__main__":
    print(conda.install("postgres-18", ["postgresql=18"]))
