"""`python -m plg`."""

import sys

from plg.cli import main

sys.exit(main())
