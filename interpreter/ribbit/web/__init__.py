"""The table in a browser. Only `server`, `panes` and `site` need the extra `web`."""
