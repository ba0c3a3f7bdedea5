"""From answers, through the learner, to the next questions."""
