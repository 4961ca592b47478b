ribbit: 1
part: Decktet
credits: The Decktet is by P. D. Magnus.

words:
  suits: [M, S, V, L, Y, K]

cards:
  ace:
    table:
      1M: {suits: [M]}
      1S: {suits: [S]}
      1V: {suits: [V]}
      1L: {suits: [L]}
      1Y: {suits: [Y]}
      1K: {suits: [K]}
  numeral:
    table:
      2MK: {suits: [M, K]}
      2SY: {suits: [S, Y]}
      2VL: {suits: [V, L]}
      3MV: {suits: [M, V]}
      3SK: {suits: [S, K]}
      3LY: {suits: [L, Y]}
      4MS: {suits: [M, S]}
      4VL: {suits: [V, L]}
      4YK: {suits: [Y, K]}
      5ML: {suits: [M, L]}
      5SV: {suits: [S, V]}
      5YK: {suits: [Y, K]}
      6MV: {suits: [M, V]}
      6SY: {suits: [S, Y]}
      6LK: {suits: [L, K]}
      7ML: {suits: [M, L]}
      7SK: {suits: [S, K]}
      7VY: {suits: [V, Y]}
      8MS: {suits: [M, S]}
      8VL: {suits: [V, L]}
      8YK: {suits: [Y, K]}
      9MS: {suits: [M, S]}
      9VY: {suits: [V, Y]}
      9LK: {suits: [L, K]}
  crown:
    table:
      NM: {suits: [M]}
      NS: {suits: [S]}
      NV: {suits: [V]}
      NL: {suits: [L]}
      NY: {suits: [Y]}
      NK: {suits: [K]}
  pawn:
    table:
      PMYK: {suits: [M, Y, K]}
      PVLY: {suits: [V, L, Y]}
      PMSL: {suits: [M, S, L]}
      PSVK: {suits: [S, V, K]}
  court:
    table:
      TMVK: {suits: [M, V, K]}
      TMLY: {suits: [M, L, Y]}
      TSLK: {suits: [S, L, K]}
      TSVY: {suits: [S, V, Y]}

display:
  M:
    name: Moons
    colour: white
    icon: M62 5A46 46 0 1 0 95 66A36 36 0 0 1 62 5Z
  S:
    name: Suns
    colour: orange
    icon: M50 1L60 24L85 15L76 40L99 50L76 60L85 85L60 76L50 99L40 76L15 85L24 60L1 50L24 40L15 15L40 24Z
  V:
    name: Waves
    colour: blue
    icon: M3 28Q26 4 50 24T97 20V40Q74 64 50 44T3 48ZM3 64Q26 40 50 60T97 56V76Q74 99 50 80T3 84Z
  L:
    name: Leaves
    colour: brown
    icon: M90 6C40 6 6 28 18 72L5 90L12 96L27 80C72 92 96 58 90 6ZM30 70L70 28L34 73Z
  Y:
    name: Wyrms
    colour: green
    icon: >
      M90 16C76 0 20 0 20 32C20 60 62 54 62 70C62 84 30 84 8 72C24 102 84 102 84 68
      C84 38 42 42 42 30C42 20 60 22 66 30Q84 32 90 16Z
  K:
    name: Knots
    colour: yellow
    icon: >
      M30 30A21 21 0 1 1 70 30A21 21 0 1 1 70 70A21 21 0 1 1 30 70A21 21 0 1 1 30 30ZM50 14a8 8 0 1 0 .1 0Z
      M50 70a8 8 0 1 0 .1 0ZM22 42a8 8 0 1 0 .1 0ZM78 42a8 8 0 1 0 .1 0ZM50 40L60 50L50 60L40 50Z
  ace: {name: Ace}
  crown: {name: Crown}
