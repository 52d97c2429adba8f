"""`python -m lighttrack_plugin.cli`, for where the scripts folder is not on the path."""

from lighttrack_plugin.cli import main

if __name__ == "__main__":
    main()
