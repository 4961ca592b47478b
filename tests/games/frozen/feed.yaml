ribbit: 1
variant: feed
of: frogger/crocodiles
text: Once a game you may discard a Crown to remove a crocodile.
add:
  markers.fed: {each: player, holds: flag}
  actions.feed after back:
    choose:
      - card in my.hand where card is crown
      - spot in spaces of crocodiles
    require:
      once: not my.fed
    do: |
      move card to discards
      remove crocodile from spot
      set my.fed to true
      subtract 1 from actions_left
