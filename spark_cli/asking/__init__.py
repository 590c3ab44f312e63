"""`spark ask`: a loop that puts a task to a model command for each document."""
