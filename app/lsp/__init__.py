"""This package is `plg lsp`, a language server for .plg files. server.py is the way in."""
