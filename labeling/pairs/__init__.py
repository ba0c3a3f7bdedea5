"""Questions, anyone's answers, and verified labels."""
