"""What install.sh runs. It uses the standard library alone, as nothing else is installed yet."""
