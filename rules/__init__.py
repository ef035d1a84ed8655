"""What people write: site rules, Sigma rules, the inventory and indicator lists."""
