"""The learning algorithms. Once fitted, each is plain arrays that a model file can hold."""
