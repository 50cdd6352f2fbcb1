"""The methods share these tools: junction trees, Newton's method, exact linear algebra and SAT."""
