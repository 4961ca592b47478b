"""What is where on the table, for one seat: `model` is the data, and `staging` builds it from a view."""
