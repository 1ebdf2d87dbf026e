"""Built-in reducers, one file a method."""
