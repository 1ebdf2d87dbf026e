"""What `bakeoff new` writes."""
