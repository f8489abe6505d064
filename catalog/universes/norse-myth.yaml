title: Norse myth
names:
  [Odin, Frigg, Freya, Freyr, Thor, Sif, Tyr, Baldr, Bragi, Idunn, Heimdall, Njord, Skadi, Vidar, Forseti, Eir, Saga,
  Mimir, Ullr, Sigyn, Nanna, Hermod, Aegir, Gefjon, Sigurd, Gudrun]
