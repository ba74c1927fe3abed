"""Lectures, slides, handouts and grading."""
