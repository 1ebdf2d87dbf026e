"""Files in: images, tables, arrays and sound become one Dataset or Recording."""
