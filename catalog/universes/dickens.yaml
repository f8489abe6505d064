title: Charles Dickens
names:
  [Pip, Estella, Biddy, Wemmick, Herbert, Oliver, Nancy, Brownlow, Dodger, Copperfield, Agnes, Betsey, Peggotty,
  Micawber, Traddles, Pickwick, Weller, Esther, Jarndyce, Ada, Dorrit, Clennam, Carton, Lucie, Cratchit, Fezziwig]
