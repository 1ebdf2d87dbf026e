"""The methods that ship with bakeoff. Each is an ordinary plugin."""
