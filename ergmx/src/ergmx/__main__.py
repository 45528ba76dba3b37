import sys

from ergmx.cli import main

sys.exit(main())
