"""Compare the tree with OCaml's own allocators. See --help."""
import sys

if __name__ == "__main__":
    # Set before the import, so that a run leaves the source tree clean.
    sys.dont_write_bytecode = True
    from commands import bench_command
    from harness.errors import exit_status

    sys.exit(exit_status("bench", bench_command.main))
