# A made-up bicycle shop. All names, facts and questions were written by a model for this demo.
bikes:
  - Birch 3
  - Basalt Trail
  - Cinder Cargo
  - Dunlin Fold
  - Flint Gravel
  - Fjord Tourer
  - Gannet Aero
  - Heron City
  - Pylon Volt
  - Juniper Kids
  - Kestrel Fixie
  - Larch Tandem

# Each bike takes the values in turn. `asked` are past dialogues; `unseen` are only for measuring.
known:
  - id: price
    label: price
    parent: sales
    values: [640, 1890, 3200, 980, 1450]
    unit: EUR
    asked: [how much is the $bike, what does the $bike cost, price of the $bike,
            how much do I pay for a $bike, is the $bike expensive, what do you charge for the $bike]
    unseen: [how much does a $bike cost, what's the price for the $bike]
  - id: warranty
    label: warranty
    parent: sales
    values: [2 years, 5 years, 10 years]
    asked: [how long is the warranty on the $bike, is the $bike under guarantee,
            how many years is the $bike covered, what guarantee comes with the $bike,
            how long are repairs free on a $bike, does the $bike have a warranty]
    unseen: [what warranty does the $bike have, how long is the guarantee for the $bike]
  - id: weight
    label: weight
    parent: specification
    values: [11.2, 13.9, 27, 9.8, 7.4]
    unit: kg
    asked: [how heavy is the $bike, what does the $bike weigh, is the $bike light,
            how many kilos is the $bike, weight of the $bike, how much does a $bike weigh]
    unseen: [what is the weight of a $bike, is the $bike heavy]
  - id: frame
    label: frame material
    parent: specification
    values: [steel, aluminium, carbon, titanium]
    asked: [what is the $bike made of, is the $bike steel or carbon, what frame does the $bike have,
            which material is the $bike, what metal is the $bike built from, is the $bike aluminium]
    unseen: [what material is the frame of the $bike, what's the $bike made out of]
  - id: colour
    label: colour
    parent: specification
    values: [moss green, slate grey, signal red, midnight blue, sand]
    asked: [what colour is the $bike, does the $bike come in red, which paint does the $bike have,
            can I get the $bike in blue, what colours are there for the $bike, is the $bike black]
    unseen: [which colour does the $bike come in, is there a green $bike]
  - id: factory
    label: country of origin
    parent: logistics
    values: [Portugal, Taiwan, Poland]
    asked: [where is the $bike made, which country does the $bike come from, who builds the $bike,
            where do you get the $bike from, where is the $bike built, is the $bike imported]
    unseen: [where was the $bike manufactured, what country is the $bike from]
  - id: stock
    label: units in stock
    parent: logistics
    values: [4 in stock, 17 in stock, none in stock, 9 in stock]
    asked: [is the $bike in stock, how many $bike do you have, do you have a $bike in the shop,
            is the $bike available, are there any $bike left, is the $bike sold out]
    unseen: [do you have the $bike in stock, how many $bike are left]

# It comes straight from a warehouse system, under a name that tells nothing.
arriving:
  id: LT_DAYS
  label: LT_DAYS
  parent: logistics
  values: [2 days, 5 days, 12 days, 21 days, 8 days]
  asked:
    - when would the $bike arrive
    - how long does delivery of the $bike take
    - how soon can you ship the $bike
    - when can I get a $bike
    - what's the delivery time for the $bike
    - how long do I have to wait for a $bike
    - how fast can the $bike be delivered
    - how many days until the $bike gets here
    - if I order the $bike today when will it come
    - what is the lead time on the $bike
    - how long is shipping for the $bike
    - how quickly could I have the $bike
  unseen:
    - when will my $bike be delivered
    - how long until the $bike arrives
    - how soon could I get the $bike
    - what's the wait for a $bike
    - how many days does shipping take for the $bike
    - when do you ship the $bike
    - how quickly can you deliver a $bike
    - what's the shipping time on the $bike
    - how long would I wait for the $bike
    - can the $bike arrive by Friday

# What the graph cannot answer. These fill the console's review queue.
unanswerable:
  - how many gears does the $bike have
  - how many gears are on the $bike
  - can I test ride the $bike
  - can I book a test ride on the $bike
  - are you open on Sundays
