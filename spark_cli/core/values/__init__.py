"""Second stage: finds where each JSON value begins and ends, and how far damage reaches."""
