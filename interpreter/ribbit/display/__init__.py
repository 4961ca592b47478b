"""Boards, stories, tables and errors for a terminal. A spec's text only ever arrives there as plain text."""
