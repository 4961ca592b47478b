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

examples:
  set-up:
    text: The path takes the four three-suit cards, and random others from the deck.
    moves: [deal 1M]
    then: count(stack) == 5 and 1M in stack
  first-turn:
    text: The path is laid from left to right, then hands and the pool are dealt. Seat 1 starts.
    players: 2
    options: {path_cards: 2, hand_size: 1, pool_size: 1}
    given: |
      remove stack
      move [2MK, 2VL] to stack
      move ace to deck
    moves: [deal 2VL, deal 2MK, deal 1M, deal 1V, deal 1S]
    legal: [hop 1M start cM]
    then: player(2).hand is 1V and pool is 1S and count(my.frogs on start) == frogs
  hop:
    text: A hop goes to the next space of the card's suit, and the card is discarded.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move 1V to my.hand
    moves: [hop 1V start cV]
    then: my.frogs on cV is not empty and 1V in discards
  either-suit:
    text: A card with two suits may be played as either.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move 3MV to my.hand
    legal: [hop 3MV start bM, hop 3MV start cV]
    illegal: {hop 3MV start eV: there}
  shared-spaces:
    text: A space that holds anyone's frog is passed over.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move player(2).frog from start to cV
      move 1V to my.hand
    legal: [hop 1V start eV]
    illegal: {hop 1V start cV: there}
  hop-home:
    text: With no free space of the suit ahead, the frog goes home. It never leaves.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frog from start to eV
      move [1V, 1M] to my.hand
    moves: [hop 1V eV home]
    illegal: {hop 1M home home: here, back home eV: here}
  bounce:
    text: An Ace sends other players' frogs in its column to start. A Crown does the same.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      for s in [bK, cL, dY]: move player(2).frog from start to s
      move [1M, NV] to my.hand
    moves: [hop 1M start bM, hop NV start cV]
    then: spaces of player(2).frogs is [start, dY]
  no-own-bounce:
    text: A Crown, like an Ace, spares your own frogs.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frog from start to bK
      move NM to my.hand
    moves: [hop NM start bM]
    then: my.frogs on bK is not empty
  no-bounce:
    text: Numerals bounce nobody, and nobody is bounced at home.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move player(2).frog from start to bK
      move player(2).frog from start to home
      move my.frog from start to eV
      move [3MV, 1V] to my.hand
    moves: [hop 3MV start bM, hop 1V eV home]
    then: count(player(2).frogs on [bK, home]) == 2
  back:
    text: A frog steps back to any free space of the nearest column that has one.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      for s in [cV, cL, dS]: move my.frog from start to s
    legal: [back dS bM, back dS bK]
    illegal: {back dS start: there, back start start: here}
  back-to-start:
    text: With no free space behind it, a frog steps back to start.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      for s in [bM, bK, cV]: move my.frog from start to s
    legal: [back cV start, back bM start]
  claim:
    text: A claimed card has the suit of the space that was left. You need not claim one.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frog from start to cV
      move [1V, 1Y] to pool
    legal: [back cV bM 1V, back cV bM]
    illegal: {back cV bM 1Y: claim}
  three-actions:
    text: The third action ends the turn, even if it empties the pool. An empty pool is then refilled.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frog from start to dS
      move 1M to pool
    moves: [back dS cV, back cV bM, back bM start 1M]
    then: phase is restock and my.hand is 1M
  end-early:
    text: A turn may end after one action, but not before. A pool that has a card is not topped up.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move [1V, 1M] to my.hand
      move 1Y to pool
    moves: [hop 1V start cV, end]
    illegal: {end: acted}
    then: actions_left == actions and pool is 1Y
  blocked:
    text: A blocked player takes any card, and that is their turn. Frogs at home do not count.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frog from start to home
      move [1V, 1Y] to pool
      move 1M to player(2).hand
    moves: [draw 1Y]
    legal: [hop 1M start bM]
    illegal: {draw 1V: blocked}
    then: 1Y in my.hand
  not-blocked:
    text: A player with no cards but a frog on the path must step back.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frog from start to bM
      move 1V to pool
    illegal: {draw 1V: blocked, pass: blocked, end: acted}
  blocked-too-late:
    text: Running out of cards in the middle of a turn does not allow a draw.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frog from start to bM
      move 1V to pool
    moves: [back bM start]
    legal: [end]
    illegal: {draw 1V: blocked, pass: blocked}
  pass:
    text: A blocked player passes if the pool is empty. The pool is refilled when that turn ends.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move deck to player(2).hand
      move 1V to deck
    moves: [pass, deal 1V]
    then: pool is 1V and phase is turn
  refill:
    text: Emptying the pool allows a refill, once a turn. The deck is dealt out before the discards are used.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frog from start to dS
      move deck to player(2).hand
      move 1V to deck
      move 1S to pool
      move 1M to discards
    moves: [back dS cL 1S, refill, deal 1V, deal 1M]
    illegal: {refill: emptied}
    then: count(pool) == 2 and actions_left == 2
  refill-once:
    text: A pool that is emptied again in the same turn waits for the turn's end.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frog from start to dS
      move deck to player(2).hand
      move 1V to deck
      move 1S to pool
    moves: [back dS cV 1S, refill, deal 1V, back cV bM 1V]
    illegal: {refill: once}
  nothing-to-refill:
    text: With no cards to deal there is no refill.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frog from start to dS
      move deck to player(2).hand
      move 1S to pool
    moves: [back dS cV 1S]
    illegal: {refill: supply}
  all-home:
    text: The last frog home wins, in the middle of a turn.
    at: turn
    given: |
      move [2MK, 2VL, 2SY, 4VL] to path
      move my.frogs to home
      move my.frog from home to eV
      move 1V to my.hand
    moves: [hop 1V eV home]
    ending: all-home
    winners: [1]

display:
  path: {colour: "#3f8fb0"}
  start: {colour: "#8fbf62"}
  home: {colour: "#8fbf62"}
  frog:
    icon: >
      M43 19A14 14 0 1 0 18 27C12 34 13 44 22 51L20 59C10 51 1 58 3 69C4 77 9 82 14 85L4 93H17L21 98L29 91
      L36 96L42 90H58L64 96L71 91L79 98L83 93H96L86 85C91 82 96 77 97 69C99 58 90 51 80 59L78 51
      C87 44 88 34 82 27A14 14 0 1 0 57 19Q50 17 43 19ZM29 9a9 9 0 1 0 .1 0ZM71 9a9 9 0 1 0 .1 0Z
      M30 16a2.5 2.5 0 1 0 .1 0ZM70 16a2.5 2.5 0 1 0 .1 0ZM30 37Q50 48 70 37Q50 47 30 37Z
