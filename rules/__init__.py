"""What a site knows without a model: assets, routine, floors and suppression rules."""
