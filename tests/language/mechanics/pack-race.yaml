ribbit: 1
game: Pack Race
text: Nobody owns the mules. They stack and carry those above. Each die is used once in a leg, and earlier bets pay more.
players: 2

words:
  colours: [red, green, blue]
tracks:
  trail: {spaces: 9}
pieces:
  mule: {each: colours, track: trail, stacks: true, start: 1}
cards:
  cube: {with: {colour: colours}, start: cup}
  slip: {each: player, with: {colour: colours}, start: hand}
zones:
  cup: {}
  used: {}
  hand: {each: player, seen_by: owner}
  bets: {ordered: true, seen_by: nobody}
dice:
  pips: {sides: 3}
counters:
  coins: {each: player, range: -9..9}

define:
  leader: the c in (c in colours with highest mule(c).space) with highest mule(c).height

actions:
  shake:
    do: |
      pick drawn in cup at random
      move drawn to used
      roll pips
      advance mule(drawn.colour) by pips
      if cup is empty: move used to cup
  bet:
    secret: true
    choose: card in my.hand
    do: move card to bets

phases:
  race: {by: players, actions: [shake, bet], until: mule(leader).space.number > 6}
  paying:
    do: |
      let prize be 5
      repeat count(bets) times:
        let card be bottom of bets
        if card.colour is leader:
          add prize to card.owner.coins
          set prize to 2
        else: subtract 1 from card.owner.coins
        remove card
      finish with paid
flow: [race, paying]
endings:
  paid: {winner: p in players with highest p.coins, shared_win: true}

examples:
  carries-those-above:
    moves: [shake, pick green, roll 2]
    then: [mule(red).space is 1, mule(green).space is 3, mule(blue).space is 3, leader is blue]
  lands-on-top:
    moves: [shake, pick green, roll 2, shake, pick red, roll 2]
    then: [mule(green).height == 0, mule(blue).height == 1, mule(red).height == 2, leader is red]
  each-die-once:
    moves: [shake, pick green, roll 1, shake]
    legal: [pick red, pick blue]
    illegal: [pick green]
  earlier-bets-pay-more:
    text: Blue rides on red to 4, and on green to 7. Seat 2 named it first, and seat 1 also lost a bet.
    moves: [bet slip-red, bet slip-blue, bet slip-blue, shake, pick red, roll 3, shake, pick green, roll 3]
    then: [player(1).coins == 1, player(2).coins == 5]
    winners: [2]
