"""The command lines of bench.py and demo.py."""
