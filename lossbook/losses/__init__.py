"""The base class of every loss, and one file of formulas for each family."""
