"""This package writes answers as text, JSON, tables and pictures."""
