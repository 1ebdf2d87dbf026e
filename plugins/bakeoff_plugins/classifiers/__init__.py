"""Built-in classifiers, one file a method."""
