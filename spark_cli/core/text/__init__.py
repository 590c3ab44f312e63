"""First stage: splits a reply into reasoning, prose and the text that holds JSON."""
