"""Mark a folder of submissions: a CSV of marks, and feedback for each student."""
