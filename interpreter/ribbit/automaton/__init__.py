"""The one meaning of a spec: a machine over whole numbers and small sets."""
