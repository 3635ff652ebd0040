"""Results as a page shows them."""
