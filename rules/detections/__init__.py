"""Our own knowledge of attacks, as Sigma rules, and the fields that they read."""
