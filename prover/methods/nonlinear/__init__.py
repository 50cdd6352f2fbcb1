"""Bounds under independence and other non-linear statements, by branch and prune."""
