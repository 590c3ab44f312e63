"""Fourth stage: makes records of finished objects."""
