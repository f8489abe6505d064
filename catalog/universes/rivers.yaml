title: Rivers
names:
  [Nile, Danube, Rhine, Loire, Seine, Tiber, Tagus, Volga, Indus, Ganges, Mekong, Yukon, Hudson, Orinoco, Parana,
  Zambezi, Congo, Jordan, Tigris, Lena, Amur, Shannon, Severn, Clyde, Elbe, Murray]
