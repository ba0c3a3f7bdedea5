"""From similarities and labels to scores and questions."""
