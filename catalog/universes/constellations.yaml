title: Constellations
names:
  [Andromeda, Aquila, Ara, Auriga, Carina, Cassiopeia, Cepheus, Cetus, Columba, Corvus, Cygnus, Delphinus, Dorado,
  Draco, Fornax, Hydra, Lacerta, Leo, Lepus, Lynx, Lyra, Norma, Orion, Pavo, Pegasus, Perseus, Phoenix, Vela]
