"""Arranging stored articles into events, stories, splits and topics, and selecting among them."""
