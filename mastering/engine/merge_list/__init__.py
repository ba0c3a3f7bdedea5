"""Lists the record to keep of each cluster and the ones to drop, for merging by hand."""
