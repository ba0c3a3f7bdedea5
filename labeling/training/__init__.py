"""From answers, through the learner, to the next questions; and the audit of accuracy."""
