import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])  # in place of the current folder, which may have a `tasks` of its own
    from p3.cli import main

    main()
