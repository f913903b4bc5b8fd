"""The `fomo` command."""

import os
import sys
from time import perf_counter

from fomo_ros import cli
from fomo_ros.system import prepare_process
from fomo_ros.vocabulary.errors import Code, Refusal
from fomo_ros.wall_clock import watch_wall_clock


def main() -> None:
    """Run the command line. Exits with 0 for success, 1 for an error, and 2 for bad usage."""
    cli.typed_at = perf_counter()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # rclpy imports numpy, whose threads spin
    prepare_process()
    watch_wall_clock()
    sys.argv[0] = "fomo"  # hosts log it, however it was started
    try:
        if sys.argv[1:] == ["stop"]:  # loading the parser takes longer than a whole stop
            from fomo_ros.cli.early_stop import stop_robots

            sys.exit(stop_robots())
        from fomo_ros.cli.app import make_app

        make_app()(prog_name="fomo")
    except Refusal as refusal:
        print(refusal.text, file=sys.stderr)
        sys.exit(2 if refusal.code is Code.BAD_ARGUMENT else 1)
    except KeyboardInterrupt:  # while the command was still being imported
        sys.exit(130)


if __name__ == "__main__":
    main()
