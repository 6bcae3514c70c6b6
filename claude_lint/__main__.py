"""`python -m claude_lint`."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working directory on the path, where the linted project could supply our imports.
    sys.path[:] = [folder for folder in sys.path if folder not in ("", os.getcwd())]

    from claude_lint.cli import main

    main()
