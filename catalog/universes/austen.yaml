title: Jane Austen
names:
  [Elizabeth, Darcy, Bingley, Jane, Lydia, Charlotte, Georgiana, Emma, Knightley, Harriet, Weston, Elinor, Marianne,
  Brandon, Edward, Anne, Wentworth, Croft, Catherine, Tilney, Eleanor, Edmund, Crawford, Gardiner, Louisa, Benwick]
