#!/usr/bin/env python
"""In a checkout, this stands for the installed `pressmark` program."""

from webapp.cli import main

if __name__ == "__main__":
    main()
