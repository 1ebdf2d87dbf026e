"""Study files: the default field of each command, and the named presets."""
