"""Built-in metrics, one file a method."""
