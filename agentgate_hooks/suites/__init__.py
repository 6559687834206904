"""What agentgate knows about test suites: which files are tests, what a command runs, and how runners report."""
