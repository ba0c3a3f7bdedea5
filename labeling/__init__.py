"""People's part: questions, answers, labels and approvals, and the work that joins the apps."""
