#!/usr/bin/env python
"""The same program as the installed `samewise` command."""

from mastering.site.cli import main

if __name__ == "__main__":
    main()
