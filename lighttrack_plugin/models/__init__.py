"""The two networks, their files and the runtimes that run them."""
