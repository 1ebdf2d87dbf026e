"""Built-in separators, one file a method."""
