"""Example plugins for bakeoff. Each method has a module of its own, so a run imports only what it uses."""
