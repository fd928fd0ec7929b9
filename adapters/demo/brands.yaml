# The second part of the demo. Its names, facts and questions were written by a model.
cities: {Alder: Porto, Northwind: Gdansk, Tidewater: Taichung}

# Each bike's brand, and its greatest load in kilograms.
bikes:
  Birch 3: [Alder, 110]
  Basalt Trail: [Northwind, 135]
  Cinder Cargo: [Tidewater, 220]
  Dunlin Fold: [Alder, 105]
  Flint Gravel: [Northwind, 120]
  Fjord Tourer: [Tidewater, 160]
  Gannet Aero: [Alder, 100]
  Heron City: [Northwind, 130]
  Pylon Volt: [Tidewater, 150]
  Juniper Kids: [Alder, 60]
  Kestrel Fixie: [Northwind, 115]
  Larch Tandem: [Tidewater, 240]

# These need no teaching.
shown:
  - which bikes does Northwind make?
  - how many bikes are from a brand based in Porto?
  - which brand makes the Larch Tandem?

# The load comes under the name MAX_LD, and nothing says that "can take" is a lower bound on it.
# Staff answer the questions in `taught`. Those in `unseen` are only for measuring.
taught:
  which bikes can take a rider of 145 kg: [Cinder Cargo, Fjord Tourer, Pylon Volt, Larch Tandem]
  bikes that can take 200 kg: [Cinder Cargo, Larch Tandem]
  how many bikes can take 125 kg: [6]
  which Alder bikes take a rider of 102 kg: [Birch 3, Dunlin Fold]
  I weigh 155 kg, which bikes can take me: [Cinder Cargo, Fjord Tourer, Larch Tandem]
  how many bikes take a rider of 112 kg: [8]
  show me Northwind bikes that can take 128 kg: [Basalt Trail, Heron City]
  what can take 230 kg: [Larch Tandem]
unseen:
  which bikes can take 140 kg: [Cinder Cargo, Fjord Tourer, Pylon Volt, Larch Tandem]
  how many bikes can take a rider of 180 kg: [2]
  which Tidewater bikes can take 190 kg: [Cinder Cargo, Larch Tandem]
  list bikes that take a rider of 152 kg: [Cinder Cargo, Fjord Tourer, Larch Tandem]
  how many Northwind bikes can take 118 kg: [3]
  I am 210 kg, what bikes can take me: [Cinder Cargo, Larch Tandem]
