"""Measures adversarial training: `make bench-sparring DATA=folder`."""

from benchmarks.parts import DEVELOPMENT, Part, arguments_for, run_parts
from benchmarks.sparring import lookups, overnight


def main() -> None:
    parts: dict[str, Part] = {
        "overnight": lambda: overnight.measure(args.data, "test", args.quick, args.jobs),
        f"overnight{DEVELOPMENT}": lambda: overnight.measure(
            args.data, "development", args.quick, args.jobs
        ),
        "lookups": lambda: lookups.measure(args.data, args.seeds, args.validation, args.jobs),
    }
    parser = arguments_for(__doc__, parts)
    parser.set_defaults(only=["overnight"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2], help="for `lookups`")
    parser.add_argument("--validation", action="store_true", help="for `lookups`")
    args = parser.parse_args()
    run_parts(parts, args.only, args.quick)


if __name__ == "__main__":
    main()
