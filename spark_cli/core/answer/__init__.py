"""Third stage: chooses the answer among the candidates that the readers find."""
