"""Keeps people's judgements, and what is asked of them: questions, answers, labels, approvals."""
