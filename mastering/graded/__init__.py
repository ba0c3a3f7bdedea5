"""The editor of graded rules, what their patterns decide, and the groups that they find."""
