title: Egyptian myth
names:
  [Ra, Osiris, Horus, Thoth, Maat, Anubis, Bastet, Hathor, Ptah, Sekhmet, Nephthys, Geb, Shu, Tefnut, Khepri, Khnum,
  Khonsu, Seshat, Sobek, Neith, Amun, Atum, Hapi, Bes, Taweret, Serket]
