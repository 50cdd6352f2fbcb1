"""These methods answer on credal networks, and derive independences."""
