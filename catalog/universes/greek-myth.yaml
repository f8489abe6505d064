title: Greek myth
names:
  [Athena, Hermes, Apollo, Artemis, Hestia, Demeter, Iris, Atlas, Ariadne, Daedalus, Penelope, Odysseus, Orpheus,
  Calliope, Clio, Thalia, Urania, Selene, Helios, Eos, Nestor, Jason, Atalanta, Chiron, Themis, Metis]
