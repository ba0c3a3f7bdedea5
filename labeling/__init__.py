"""People's judgements, and what is asked of them: questions, answers, labels and approvals."""
