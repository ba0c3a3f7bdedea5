"""For those who merge by hand: the record to keep of each cluster, and the ones to drop."""
