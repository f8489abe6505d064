title: The Round Table
names:
  [Arthur, Guinevere, Merlin, Lancelot, Gawain, Percival, Galahad, Tristan, Isolde, Bedivere, Kay, Bors, Gareth,
  Lynette, Elaine, Enid, Geraint, Nimue, Morgana, Ywain, Lamorak, Dagonet, Pellinore, Ector, Igraine, Lionel]
