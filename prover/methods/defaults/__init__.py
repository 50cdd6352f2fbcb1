"""The methods for open-minded models, in which some default independences hold."""
