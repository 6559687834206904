"""Install hooks, test that they run, and remove them."""
