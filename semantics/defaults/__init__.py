"""The definitions of MCI: which defaults a query has, how they rank, and which of them are adopted."""
