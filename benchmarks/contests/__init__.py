"""One module for each family of methods. Each has `contests()`, which yields its `Contest`s."""
