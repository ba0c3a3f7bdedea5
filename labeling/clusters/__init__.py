"""The workbench: approving clusters, and splitting, moving and merging them."""
