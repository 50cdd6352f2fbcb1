"""Hard bounds for linear theories, by tilting the maximum-entropy model."""
