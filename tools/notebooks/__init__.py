"""Reading, running, caching and refreshing the book's notebooks."""
