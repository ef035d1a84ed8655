"""What analysts did about incidents, and what follows from it."""
