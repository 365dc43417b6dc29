"""How the left and the right word one subject: their phrases, the people they name, and their sentences on an event."""
