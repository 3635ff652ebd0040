"""What in a labelled set can make a model look better than it is, in plain words."""
