"""Small tools for text: dates, encodings, facts, hashes and markup."""
