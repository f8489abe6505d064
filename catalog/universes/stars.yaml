title: Stars
names:
  [Vega, Sirius, Altair, Rigel, Deneb, Capella, Antares, Arcturus, Polaris, Spica, Castor, Pollux, Mira, Electra,
  Maia, Merope, Alcor, Mizar, Bellatrix, Canopus, Procyon, Regulus, Sabik, Shaula, Adhara, Nashira]
