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
  M: {name: Moons, colour: white}
  S: {name: Suns, colour: orange}
  V: {name: Waves, colour: blue}
  L: {name: Leaves, colour: brown}
  Y: {name: Wyrms, colour: green}
  K: {name: Knots, colour: yellow}
  ace: {name: Ace}
  crown: {name: Crown}
