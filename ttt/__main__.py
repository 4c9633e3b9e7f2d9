"""`python -m ttt`."""

from ttt.cli import main

raise SystemExit(main())
