"""Third stage: makes records of finished objects."""
