"""What to compare. The command line, a TOML file and the Python API all build the same study."""
