"""How `fit` finds a minimum."""
