"""Show one program on next-fit, best-fit and the tree."""
import sys

if __name__ == "__main__":
    # Set before the import, so that a run leaves the source tree clean.
    sys.dont_write_bytecode = True
    from commands import demo_command
    from harness.errors import exit_status

    sys.exit(exit_status("demo", demo_command.main))
