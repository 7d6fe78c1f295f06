"""What is shown: a batch's verification and report, in each format."""
