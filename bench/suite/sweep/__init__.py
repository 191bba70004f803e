"""Every public feature, through every front end, at sizes drawn afresh: worst ratios first."""
