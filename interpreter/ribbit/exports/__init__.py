"""The state graph and the phase diagram as files for other tools. A spec's text stays text in them."""
