# Cells that are weighted by radius.
