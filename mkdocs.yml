site_name: Ribbit
site_description: Write a tabletop game's rules once, as data; then play, check and measure them.
use_directory_urls: false  # so that the built site can be read straight from its folder

theme:
  name: material
  font: false  # web fonts would come from the network
  icon:
    logo: material/dice-5
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: teal
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: teal
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
    - search.highlight

hooks:
  - docs/hooks/generated.py  # writes commands.md, games.md and a page for each bundled game
exclude_docs: /hooks/

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc: {permalink: true, toc_depth: 3}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/house-rule.md
      - tutorials/new-game.md
  - Write:
      - workshop.md
      - language.md
      - more-language.md
      - recipes.md
      - meaning.md
      - secrets.md
      - variants.md
      - spreadsheets.md
      - layouts.md
  - Play:
      - table.md
      - play.md
      - records.md
  - Check:
      - checks.md
      - proofs.md
      - graph.md
  - Measure:
      - odds.md
      - simulate.md
      - compare.md
      - measures.md
      - bots.md
  - Use:
      - commands.md
      - python.md
      - adapters.md
  - Games:
      - games.md
      - classics.md
  - Reference:
      - errors.md
      - limits.md
      - systems.md
      - engines.md
      - benchmarks.md
      - architecture.md
      - testing.md
