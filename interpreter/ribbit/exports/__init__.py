"""The state graph and the phase diagram as files for other tools. A spec's text only arrives there as text."""
