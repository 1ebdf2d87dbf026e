"""What is split, damaged, mixed and scored."""
