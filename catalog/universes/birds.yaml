title: Birds
names:
  [Wren, Robin, Finch, Lark, Swift, Heron, Egret, Kestrel, Falcon, Osprey, Raven, Jay, Magpie, Oriole, Plover, Curlew,
  Avocet, Tern, Petrel, Puffin, Ibis, Crane, Linnet, Starling, Pipit, Siskin]
