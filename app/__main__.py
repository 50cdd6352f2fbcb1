"""This module lets `python -m plg` run the command line."""

import sys

from plg.cli import main

sys.exit(main())
