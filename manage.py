#!/usr/bin/env python
from cbir_site.cli import main

if __name__ == "__main__":
    main()
