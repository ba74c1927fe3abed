"""Timings of the losses, of `fit` and of the book."""
