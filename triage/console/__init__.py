"""The web console, in which analysts see the whole evidence. It runs on the manager, so patient data stays on site."""
