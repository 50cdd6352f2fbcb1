"""Each subpackage is a method that bounds an expression or finds a model."""
