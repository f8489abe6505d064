title: Shakespeare
names:
  [Ariel, Beatrice, Benedick, Bianca, Celia, Cordelia, Portia, Prospero, Miranda, Viola, Orsino, Olivia, Rosalind,
  Orlando, Horatio, Ophelia, Puck, Oberon, Titania, Hermia, Lysander, Mercutio, Juliet, Imogen, Perdita, Feste]
