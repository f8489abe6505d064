title: Moons
names:
  [Io, Europa, Ganymede, Callisto, Amalthea, Himalia, Elara, Titan, Rhea, Dione, Tethys, Mimas, Enceladus, Iapetus,
  Hyperion, Phoebe, Janus, Triton, Nereid, Larissa, Galatea, Despina, Charon, Nix, Phobos, Deimos]
