"""Summaries and statistics, tables, figures and the HTML page."""
