"""What is said about a version of a visit: derived once, stored at signing, and then only shown."""
