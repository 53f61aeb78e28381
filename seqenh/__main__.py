import sys

from seqenh.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
