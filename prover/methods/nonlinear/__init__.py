"""Branch and prune finds bounds under independence and other non-linear statements."""
