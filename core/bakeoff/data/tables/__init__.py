"""Tables: bytes become a Table of cells, whose columns become labels, features or channels."""
