ribbit: 1
game: Frogger
text: >
  Race your frogs along a path of Decktet cards. Spend a card to hop forward; step back to claim a new
  one. If you know the game from the Decktet wiki or the Abstract Play site, you want the variant
  abstract-play.
credits: By José Carlos de Diego Guerrero; crocodiles by Jorge Arroyo; Advanced (Xing) by P. D. Magnus.
players: 2..5
include: [decktet]

options:
  frogs: {default: 6, range: 1..12, text: Frogs for each player.}
  hand_size: {default: 4, range: 0..10, text: Cards dealt to each player.}
  pool_size: {default: 6, range: 1..12, text: Cards in a full pool.}
  path_cards: {default: 12, range: 1..24, text: Cards in the path.}
  actions: {default: 3, range: 1..9, text: The most actions in a turn.}

tracks:
  path:
    text: Each suit on a path card is a space, named by its column and suit, such as fV.
    ruling: A space holds one piece and is shared by all players. Start and home hold any number.
    cards: path_cards
    spaces: suit in card.suits
    ends: [start, home]
    holds: 1
pieces:
  frog: {each: player, count: frogs, track: path, start: start}
zones:
  deck: {seen_by: nobody, start: ace + numeral + crown}
  stack: {seen_by: nobody, start: pawn, text: The cards that will make the path.}
  hand: {each: player, seen_by: owner, ruling: A dealt card is secret. A claimed card stays known to all.}
  pool: {seen_by: all}
  discards: {seen_by: all}
counters:
  actions_left: {range: 0..actions}
markers:
  just_emptied: {holds: flag}
  refilled: {holds: flag}

define:
  stones: path except [start, home]
  open: free within stones
  landing(suit, here): first s in open where s.column > here.column and s.suit is suit otherwise home
  landings(card, here): "[landing(suit, here) for suit in card.suits]"
  retreats(here): s in open where s.column < here.column with highest s.column otherwise start
  beside(there): s in stones where s.column == there.column and s is not there
  rivals: players except me
  blocked: actions_left == actions and my.hand is empty and my.frogs on stones is empty
  finished(p): count(p.frogs on home) == frogs

steps:
  bounce(p, there): |
    say "{p} is bounced"
    move p.frogs on beside(there) to start
  fill-pool:
    text: The pool is dealt up to its full size.
    ruling: The discards become the deck only when a further card is needed. If both run out, the pool stays short.
    do: |
      while count(pool) < pool_size and deck + discards is not empty:
        if deck is empty: move discards to deck
        deal 1 from deck to pool

actions:
  hop:
    text: >
      Discard a card and move a frog to the next free space of one of its suits, or home if there is none.
      An Ace or a Crown sends other players' frogs in the landing column back to start.
    ruling: A frog never leaves home, and nobody is bounced there.
    choose:
      - card in my.hand
      - here in spaces of my.frogs except home
      - there in landings(card, here)
    do:
      discard: move card to discards
      move: move my.frog from here to there
      bounce: |
        if card is ace or card is crown:
          for p in rivals where p.frogs on beside(there) is not empty: do bounce(p, there)
      spend: |
        subtract 1 from actions_left
        set just_emptied to false
  back:
    text: >
      Move a frog back to a free space in the nearest column that has one, or to start if none has.
      You may then claim a card from the pool.
    choose:
      - here in spaces of my.frogs within stones
      - there in retreats(here)
      - optional card in pool
    require:
      claim:
        text: A claimed card must have the suit of the space that the frog left.
        that: card.suits has here.suit
        else: "{card} has no {here.suit}"
    do:
      move: move my.frog from here to there
      claim: move card to my.hand face up
      spend: |
        subtract 1 from actions_left
        set just_emptied to card is not nothing and pool is empty
  draw:
    text: With no cards and no frog on the path you are blocked, and take any card from the pool.
    ruling: You must begin your turn blocked, and the draw is your whole turn.
    choose: card in pool
    require:
      blocked: {that: blocked, else: you did not begin this turn blocked}
    do:
      claim: move card to my.hand face up
      spend: set actions_left to 0
  pass:
    ruling: A blocked player with an empty pool can only pass.
    require:
      blocked: {that: blocked, else: you did not begin this turn blocked}
      no-pool: {that: pool is empty, else: there is a card to draw}
    do: set actions_left to 0
  refill:
    text: When your claim empties the pool, you may have it refilled.
    ruling: The refill is a move of its own. It costs no action, and is allowed once a turn.
    require:
      emptied: {that: just_emptied, else: your last move did not empty the pool}
      once: {that: not refilled, else: the pool has been refilled once this turn}
      supply: {that: deck + discards is not empty, else: there are no cards to deal}
    do: |
      set refilled to true
      set just_emptied to false
      do fill-pool
  end:
    ruling: Three actions means up to three. After the first, you may end your turn.
    require:
      acted: {that: actions_left < actions, else: you must take at least one action}
    do: set actions_left to 0

phases:
  set-up:
    text: The Pawns and some random cards are shuffled into a path. Hands and the pool are dealt.
    do:
      path: |
        deal path_cards - count(stack) from deck to stack
        deal path_cards from stack to path
      hands: |
        for p in players: deal hand_size from deck to p.hand
      pool: deal pool_size from deck to pool
  round:
    text: Each player takes a turn, seat 1 first.
    by: players
    phases: [turn, restock]
  turn:
    text: Take up to three actions.
    do: set actions_left to actions
    actions: [hop, back, draw, pass, refill, end]
    while: actions_left > 0
    then: |
      set just_emptied to false
      set refilled to false
  restock:
    ruling: Whenever a turn ends with the pool empty, it is refilled.
    when: pool is empty
    do: do fill-pool

flow: [set-up, {repeat: [round]}]

endings:
  all-home:
    text: The first player with every frog home wins at once.
    when: some p in players where finished(p)
    winner: the p in players where finished(p)

progress: >
  sum(s.column for s in spaces of my.frogs within stones)
  + (path_cards + 4) * count(my.frogs on home) + 3 * count(my.hand)

invariants:
  frogs-kept: all p in players have count(p.frogs) == frogs
  one-frog-a-space: count(frog on stones) == count(spaces of frog within stones)
  pool-fits: count(pool) <= pool_size

goals:
  empty-pool: phase is turn and pool is empty
