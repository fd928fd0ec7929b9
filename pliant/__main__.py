"""The entry point of the `pliant` command, and of `python -m pliant`."""

import sys


def main() -> None:
    try:
        from pliant.adapters.cli.main import main as run_command
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        sys.exit(130)
    run_command()


if __name__ == "__main__":
    main()
