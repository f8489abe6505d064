title: Trees
names:
  [Alder, Ash, Aspen, Birch, Cedar, Cypress, Elm, Hazel, Holly, Juniper, Larch, Laurel, Linden, Maple, Myrtle, Oak,
  Olive, Poplar, Rowan, Sequoia, Spruce, Sycamore, Tamarack, Willow, Yew, Acacia]
